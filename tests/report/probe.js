// Uses the report in the frame as a reader would, and leaves what it saw in <output>.
addEventListener("load", () => {
  const page = document.querySelector("iframe").contentDocument;
  const all = (selector) => [...page.querySelectorAll(selector)];
  const visible = (selector) => all(selector).filter((element) => element.checkVisibility());
  const sizes = () => all("#comparison td:nth-child(6)").map((cell) => parseFloat(cell.textContent));
  for (const details of all("details")) details.open = true;

  const seen = {
    title: all("h1")[0].textContent,
    headline: all(".headline")[0].textContent,
    spec: all("#spec")[0].textContent,
    text: page.body.innerText,
    drawn: all("img").map((image) => image.naturalWidth > 0),
    outside: all("[src]:not([src^='data:']), [href]:not([href^='#'])").map((element) => element.outerHTML),
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    unsorted: sizes(),
  };
  for (const order of ["ascending", "descending"]) {
    all("#comparison th button")[5].click();
    seen[order] = sizes();
  }
  const filter = page.getElementById("filter");
  filter.selectedIndex = 2;
  filter.dispatchEvent(new Event("change"));
  seen.filteredRows = visible("#comparison tbody td:first-child").map((cell) => cell.textContent);
  seen.filteredFigures = visible("img[alt^=scores]").map((image) => image.alt.split(":")[0]);
  document.querySelector("output").textContent = btoa(
    Array.from(new TextEncoder().encode(JSON.stringify(seen)), (byte) => String.fromCharCode(byte)).join(""),
  );
});
