games: [perudo]
command: [node, bot.js]
