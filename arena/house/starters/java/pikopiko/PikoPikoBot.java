import java.util.ArrayList;
import java.util.List;

/** What a Piko Piko bot sees, and the move that it can make. You do not need to edit this file. */
public abstract class PikoPikoBot extends Arena {
    static final int WORM = 6;

    /** Returns the bot's move. */
    abstract Keep act(View view);

    /** What one die adds to the turn's total. */
    static int points(int face) { return face == WORM ? 5 : face; }

    /** The number of worms on a tile. */
    static int worms(int tile) { return (tile - 21) / 4 + 1; }

    static final class View {
        final int seat;         // your seat, counted from 0
        final int[] roll;       // just rolled, such as {1, 3, 3, 5, 6, 6}
        final int[] kept;       // set aside this turn; each face only once
        final int total;        // their points
        final boolean hasWorm;  // a turn that ends with no worm is a bust
        final int[] grill;      // the tiles left to take, lowest first
        final List<int[]> stacks = new ArrayList<>(); // each seat's tiles, top last
        final int turn;         // turns played so far
        final Rules rules;
        final List<Keep> legalActions = new ArrayList<>();

        View(Json json) {
            seat = json.get("seat").asInt();
            roll = json.get("roll").asInts();
            kept = json.get("kept").asInts();
            total = json.get("total").asInt();
            hasWorm = json.get("has_worm").asBoolean();
            grill = json.get("grill").asInts();
            for (Json stack : json.get("stacks").items) stacks.add(stack.asInts());
            turn = json.get("turn").asInt();
            rules = new Rules(json.get("rules"));
            for (Json action : json.get("legal_actions").items) {
                legalActions.add(new Keep(action.get("face").asInt(), action.get("stop").asBoolean()));
            }
        }
    }

    static final class Rules {
        final boolean flipReturned, needWorm;
        final int maxTurns;

        Rules(Json json) {
            flipReturned = json.get("flip_returned").asBoolean();
            needWorm = json.get("need_worm").asBoolean();
            maxTurns = json.get("max_turns").asInt();
        }
    }

    /** Set aside every die that shows `face`. Then end the turn if `stop`, or else roll again. */
    static final class Keep {
        final int face;
        final boolean stop;

        Keep(int face, boolean stop) {
            this.face = face;
            this.stop = stop;
        }

        @Override public boolean equals(Object other) {
            return other instanceof Keep && ((Keep) other).face == face && ((Keep) other).stop == stop;
        }

        @Override public int hashCode() { return stop ? -face : face; }

        @Override public String toString() {
            return "{\"type\":\"keep\",\"face\":" + face + ",\"stop\":" + stop + "}";
        }
    }

    @Override String answer(Json view) { return act(new View(view)).toString(); }
}
