// Adds confirmations, copy buttons, drag-and-drop and a draft of the editor to the site's forms.
// Every page works without this script.
(() => {
  "use strict";
  const all = (selector, within = document) => [...within.querySelectorAll(selector)];

  // First move a personal link's token from the address bar into the sign-in form.
  const byLink = document.getElementById("by-link");
  function takeToken() {
    if (!byLink || location.hash.length < 2) return;
    byLink.elements.token.value = location.hash.slice(1);
    history.replaceState(null, "", location.pathname);
    // Someone else's link must not quietly take over a browser that is signed in.
    if (!document.body.dataset.you) byLink.submit();
  }
  addEventListener("hashchange", takeToken);
  takeToken();

  document.addEventListener("click", (event) => {
    const button = event.target.closest("button");
    if (!button) return;
    const { ask, prompt: question, copy } = button.dataset;
    if (ask && !confirm(ask)) event.preventDefault();
    if (question) {
      const answer = prompt(question);
      if (answer === null) event.preventDefault();
      else button.value = answer;
    }
    if (copy !== undefined) {
      button.previousElementSibling.select();
      // navigator.clipboard is not available over plain HTTP, which many classrooms use.
      if (document.execCommand("copy")) button.textContent = "Copied";
    }
  });
  all("[data-copy]").forEach((button) => (button.hidden = false));

  // A second click would spend a second upload.
  const upload = document.getElementById("upload");
  let isSent = false;
  upload?.addEventListener("submit", (event) => {
    if (isSent) event.preventDefault();
    isSent = true;
  });
  addEventListener("pageshow", () => (isSent = false));

  const editor = document.querySelector(".editor");
  if (editor) {
    // The draft outlives a look at another page, or an upload that the site refuses.
    const draft = `${document.body.dataset.you} ${location.pathname}${location.search}`;
    editor.value = sessionStorage.getItem(draft) ?? editor.value;
    const note = document.getElementById("draft");
    note.hidden = editor.value === editor.defaultValue;
    editor.addEventListener("input", () => sessionStorage.setItem(draft, editor.value));
    const sayLine = () => (document.getElementById("line").textContent = `Line ${editor.value.slice(0, editor.selectionStart).split("\n").length}`);
    for (const kind of ["keyup", "click", "focus"]) editor.addEventListener(kind, sayLine);
    // Begin at the line that a rejection names.
    const line = Number(document.getElementById("why")?.textContent.match(/, line (\d+)/)?.[1]);
    if (line && note.hidden) {
      const lines = editor.value.split("\n"), end = lines.slice(0, line).join("\n").length;
      editor.setSelectionRange(end - (lines[line - 1] ?? "").trimStart().length, end);
      editor.focus();
      editor.scrollTop = (editor.scrollHeight * line) / lines.length - editor.clientHeight / 2;
    }
    upload.addEventListener("reset", () => {
      sessionStorage.removeItem(draft);
      note.hidden = true;
    });
  }

  const chooser = document.querySelector(".drop input");
  if (!chooser) return;
  const checkSize = () =>
    chooser.setCustomValidity(chooser.files[0]?.size > Number(chooser.dataset.most) ? chooser.dataset.tooLarge : "");
  chooser.addEventListener("change", checkSize);
  document.addEventListener("dragover", (event) => event.preventDefault());
  document.addEventListener("drop", (event) => {
    event.preventDefault();
    chooser.files = event.dataTransfer.files;
    checkSize();
  });
})();
