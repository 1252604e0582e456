// Piko Piko: keep the face that adds most points, and stop as soon as there is a tile to take.
// Ideas: count the dice that a face uses up; roll on when a bust is unlikely; steal a top tile.

// Each match gets a new Bot. For chance, use rng, which is seeded.
// PikoPikoBot.java lists everything in a View.
public class Bot extends PikoPikoBot {
    @Override
    Keep act(View view) {
        int face = view.legalActions.get(0).face;
        for (Keep action : view.legalActions) {
            if (worth(view, action.face) > worth(view, face)) face = action.face;
        }
        boolean hasWorm = view.hasWorm || face == WORM || !view.rules.needWorm;
        return new Keep(face, hasWorm && view.total + gain(view, face) >= view.grill[0]);
    }

    /** How much we like keeping a face. */
    double worth(View view, int face) {
        return gain(view, face) + (face == WORM ? params.get("worm_bonus").numberOr(2) : 0);
    }

    /** The points that keeping a face would add. */
    static int gain(View view, int face) {
        int sum = 0;
        for (int rolled : view.roll) {
            if (rolled == face) sum += points(face);
        }
        return sum;
    }

    public static void main(String[] arguments) throws Exception {
        play(Bot::new);
    }
}
