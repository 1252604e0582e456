import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;

/**
 * Talks to Arena for your bot: reads its requests, and keeps one bot object for each match.
 * You do not need to edit this file.
 */
public abstract class Arena {
    /** Seeded for this match and seat, before the first call to the bot. */
    final Random rng = new Random(0);
    /** The bot's `params` in the league's config. */
    Json params = Json.NULL;
    /** The CPU time that remains for this match. */
    double secondsLeft;

    /** Called before `act` for each new public event, which has a type: event.get("type").text. */
    void observe(Json event) {}

    /** Called with each seat's place when the match is over. */
    void finish(int[] places) {}

    /** Returns the bot's move as JSON. */
    abstract String answer(Json view);

    /** Plays matches until Arena ends the program. Several are in progress at once. */
    static void play(Supplier<Arena> newBot) throws IOException {
        PrintStream answers = System.out;
        System.setOut(System.err); // so that what the bot prints goes to its log
        var requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        Map<Long, Arena> bots = new HashMap<>();
        for (String line; (line = requests.readLine()) != null; ) {
            Json request = new JsonReader(line).value();
            long match = (long) request.get("match").number;
            Arena bot = bots.get(match);
            if (bot == null) {
                bot = newBot.get();
                bot.rng.setSeed((long) request.get("seed").number);
                bot.params = request.get("params");
                bots.put(match, bot);
            }
            bot.secondsLeft = request.get("seconds_left").number;
            for (Json event : request.get("events").items) bot.observe(event);
            if (request.get("over").asBoolean()) {
                if (!request.get("places").isNull()) bot.finish(request.get("places").asInts());
                bots.remove(match);
            } else {
                answers.println(bot.answer(request.get("view")));
                answers.flush();
            }
        }
    }

    /** A JSON value. A key that is missing gives null. */
    static final class Json {
        static final Json NULL = new Json();

        /** A number, or 1 for true and 0 for false. */
        double number;
        /** A string. */
        String text = "";
        /** The values of a list or an object. */
        List<Json> items = List.of();
        /** The keys of an object. */
        List<String> keys = List.of();

        Json get(String key) {
            int at = keys.indexOf(key);
            return at < 0 ? NULL : items.get(at);
        }

        boolean isNull() { return this == NULL; }
        double numberOr(double otherwise) { return isNull() ? otherwise : number; }
        int asInt() { return (int) number; }
        boolean asBoolean() { return number != 0; }

        int[] asInts() {
            int[] numbers = new int[items.size()];
            for (int i = 0; i < numbers.length; i++) numbers[i] = items.get(i).asInt();
            return numbers;
        }
    }

    /** Reads one line of JSON, which must be valid. */
    private static final class JsonReader {
        private final String line;
        private int at;

        JsonReader(String line) { this.line = line; }

        Json value() {
            Json value = new Json();
            char first = next();
            if (first == '{' || first == '[') {
                value.items = new ArrayList<>();
                value.keys = new ArrayList<>();
                for (at++; next() != '}' && next() != ']'; ) {
                    if (first == '{') value.keys.add(string());
                    value.items.add(value());
                }
                at++;
            } else if (first == '"') {
                value.text = string();
            } else {
                int start = at;
                while (" ,]}".indexOf(line.charAt(at)) < 0) at++;
                if (first == 'n') return Json.NULL;
                if (first == 't') value.number = 1;
                else if (first != 'f') value.number = Double.parseDouble(line.substring(start, at));
            }
            return value;
        }

        /** Skips any separators, and returns the character after them. */
        private char next() {
            while (" ,:".indexOf(line.charAt(at)) >= 0) at++;
            return line.charAt(at);
        }

        private String string() {
            StringBuilder text = new StringBuilder();
            for (at++; line.charAt(at) != '"'; at++) {
                if (line.charAt(at) != '\\') {
                    text.append(line.charAt(at));
                } else if (line.charAt(++at) == 'u') {
                    text.append((char) Integer.parseInt(line.substring(at + 1, at + 5), 16));
                    at += 4;
                } else {
                    int escape = "bfnrt".indexOf(line.charAt(at));
                    text.append(escape < 0 ? line.charAt(at) : "\b\f\n\r\t".charAt(escape));
                }
            }
            at++;
            return text.toString();
        }
    }
}
