// Perudo: make the bid with most dice to spare, and challenge one that needs more than we expect.
// Ideas: work out the exact chance that a bid is true; read others' bids; bluff now and then.

// Each match gets a new Bot. For chance, use rng, which is seeded.
// PerudoBot.java lists everything in a View.
public class Bot extends PerudoBot {
    @Override
    Action act(View view) {
        double slack = params.get("slack").numberOr(0);
        if (view.legalBids.isEmpty() || (view.lastBid != null && spare(view, view.lastBid) < -slack)) {
            return new Challenge();
        }
        Bid best = view.legalBids.get(0);
        for (Bid bid : view.legalBids) {
            if (spare(view, bid) > spare(view, best)) best = bid;
        }
        return best;
    }

    /** How many more matching dice we expect than the bid needs. */
    static double spare(View view, Bid bid) {
        boolean wild = bid.face != JOKER && !view.palifico;
        int own = 0;
        for (int face : view.dice) {
            if (face == bid.face || (wild && face == JOKER)) own++;
        }
        double hidden = view.totalDice - view.dice.length;
        return own + hidden / (wild ? 3 : 6) - bid.quantity;
    }

    public static void main(String[] arguments) throws Exception {
        play(Bot::new);
    }
}
