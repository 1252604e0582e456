import java.util.ArrayList;
import java.util.List;

/** What a Perudo bot sees, and the moves that it can make. You do not need to edit this file. */
public abstract class PerudoBot extends Arena {
    /** The face that counts as any other, except in a palifico round. */
    static final int JOKER = 1;

    /** Returns the bot's move. */
    abstract Action act(View view);

    static final class View {
        final int seat;           // your seat, counted from 0
        final int[] dice;         // your cup, such as {1, 3, 3, 5, 6}
        final int[] diceCounts;   // each seat's number of dice
        final int totalDice;
        final List<BidMade> bids = new ArrayList<>(); // this round's, oldest first
        final Bid lastBid;        // null when you open
        final boolean palifico;   // in a palifico round, jokers are not wild
        final int[] out;          // the seats that are out
        final int[] hadPalifico;  // the seats that have had their palifico round
        final Rules rules;
        final List<Action> legalActions = new ArrayList<>();
        final List<Bid> legalBids = new ArrayList<>(); // the bids among those, which may be none

        View(Json json) {
            seat = json.get("seat").asInt();
            dice = json.get("dice").asInts();
            diceCounts = json.get("dice_counts").asInts();
            totalDice = json.get("total_dice").asInt();
            for (Json made : json.get("bids").items) bids.add(new BidMade(made));
            lastBid = json.get("last_bid").isNull() ? null : new Bid(json.get("last_bid"));
            palifico = json.get("palifico").asBoolean();
            out = json.get("out").asInts();
            hadPalifico = json.get("had_palifico").asInts();
            rules = new Rules(json.get("rules"));
            for (Json action : json.get("legal_actions").items) {
                String type = action.get("type").text;
                if (type.equals("bid")) {
                    Bid bid = new Bid(action);
                    legalBids.add(bid);
                    legalActions.add(bid);
                } else {
                    legalActions.add(type.equals("calza") ? new Calza() : new Challenge());
                }
            }
        }
    }

    static final class Rules {
        final int dice;       // how many each player starts with
        final String raises;  // "strict" or "free"
        final String jokers;  // "double" or "high"
        final boolean palifico, calza;

        Rules(Json json) {
            dice = json.get("dice").asInt();
            raises = json.get("raises").text;
            jokers = json.get("jokers").text;
            palifico = json.get("palifico").asBoolean();
            calza = json.get("calza").asBoolean();
        }
    }

    /** A move. Two moves are equal if they say the same. */
    abstract static class Action {
        @Override public boolean equals(Object other) {
            return other instanceof Action && toString().equals(other.toString());
        }

        @Override public int hashCode() { return toString().hashCode(); }
    }

    static final class Bid extends Action {
        final int quantity, face;

        Bid(int quantity, int face) {
            this.quantity = quantity;
            this.face = face;
        }

        Bid(Json json) { this(json.get("quantity").asInt(), json.get("face").asInt()); }

        @Override public String toString() {
            return "{\"type\":\"bid\",\"quantity\":" + quantity + ",\"face\":" + face + "}";
        }
    }

    static final class Challenge extends Action {
        @Override public String toString() { return "{\"type\":\"challenge\"}"; }
    }

    static final class Calza extends Action {
        @Override public String toString() { return "{\"type\":\"calza\"}"; }
    }

    /** A bid, and the seat that made it. */
    static final class BidMade {
        final int seat;
        final Bid bid;

        BidMade(Json pair) {
            seat = pair.items.get(0).asInt();
            bid = new Bid(pair.items.get(1));
        }
    }

    @Override String answer(Json view) { return act(new View(view)).toString(); }
}
