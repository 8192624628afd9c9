// Every page works without this. It keeps parts of a page up to date, prints and copies.

async function renew(part) {
  try {
    const answer = await fetch(part.dataset.live, { redirect: "manual" });
    // What it was waiting for has happened, or the session has ended.
    if (answer.status === 205 || answer.type === "opaqueredirect") return location.reload();
    if (!answer.ok) throw new Error(answer.statusText);
    const html = await answer.text();
    // Not under the hand of someone who is tabbing through it.
    if (html && !part.querySelector(":focus-visible, :active")) part.innerHTML = html;
    document.getElementById("stale").hidden = true;
  } catch {
    document.getElementById("stale").hidden = false;
  }
  renewSoon(part);
}

function renewSoon(part) {
  setTimeout(() => (document.hidden ? renewSoon : renew)(part), 1000 * (part.dataset.seconds ?? 3));
}

document.querySelectorAll("[data-live]").forEach(renewSoon);

// So that another scan replaces a misread code, and is not added to it.
document.querySelector("input.code[autofocus]")?.select();

document.addEventListener("click", async ({ target }) => {
  if (target.matches("[data-print]")) print();
  if (target.matches("[data-copy]")) {
    const source = document.getElementById(target.dataset.copy);
    getSelection().selectAllChildren(source);
    await navigator.clipboard.writeText(source.textContent);
    target.textContent = "Copied";
  }
});
