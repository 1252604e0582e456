// Draws a game's table as rows of dice, tiles and text, for the replay viewer and the show.
// It knows no game. Untrusted text is only ever inserted as text, never as HTML.
const Felt = (() => {
  "use strict";
  // Where each face has its pips, in a grid of nine.
  const PIPS = { 1: [4], 2: [2, 6], 3: [2, 4, 6], 4: [0, 2, 6, 8], 5: [0, 2, 4, 6, 8], 6: [0, 2, 3, 5, 6, 8] };

  function make(tag, className, text) {
    const element = document.createElement(tag);
    element.className = className;
    if (text !== undefined) element.textContent = text;
    return element;
  }

  function drawDie(face) {
    if (typeof face !== "number" || !PIPS[face]) return make("span", "die symbol", face);
    const die = make("span", "die pips");
    die.setAttribute("role", "img");
    die.setAttribute("aria-label", face);
    for (const cell of PIPS[face]) {
      die.appendChild(make("i", "")).style.gridArea = `${Math.floor(cell / 3) + 1} / ${(cell % 3) + 1}`;
    }
    return die;
  }

  function drawPiece([kind, value, note, marked], covered) {
    if (covered) return make("span", `${kind} covered`, "?");
    const piece = kind === "die" ? drawDie(value) : make("span", kind, value);
    if (kind === "tile") piece.append(make("small", "", note));
    piece.classList.toggle("marked", marked);
    return piece;
  }

  function drawName(name) {
    const element = make("b", "");
    for (const word of name.match(/[^_./]*[_./]*/g)) element.append(word, document.createElement("wbr"));
    return element;
  }

  // Draw these rows in `felt`. `eyes` is "all", or the one seat whose secret rows are uncovered.
  // `actor` is the seat that has just acted, and `places` is given once the match is over.
  function draw(felt, rows, { names, places, actor, eyes }) {
    felt.replaceChildren(...rows.map(([label, pieces, seat, secret]) => {
      const covered = secret && eyes !== "all" && eyes !== String(seat);
      const row = make("div", "row");
      row.classList.toggle("seated", seat !== null);
      row.classList.toggle("acting", seat !== null && seat === actor);
      row.classList.toggle("concealed", covered && pieces.length > 0);
      row.style.setProperty("--pieces", pieces.length);
      const heading = row.appendChild(make("div", "label"));
      if (seat !== null) heading.append(drawName(names[seat]));
      if (seat !== null && places) heading.append(make("span", "place", `${places[seat]} · `));
      heading.append(label);
      row.appendChild(make("div", "pieces")).append(...pieces.map((piece) => drawPiece(piece, covered)));
      return row;
    }));
  }

  return { draw, make };
})();
