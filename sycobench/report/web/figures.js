// What the tables and charts of figures.html do in a browser: sorting, the CSV, and placing names.
window.sycobenchFigures = (() => {
  const FIRST_ROWS = 25;

  function sort(table, key, direction) {
    const headings = [...table.tHead.rows[0].cells];
    const heading = headings.find((each) => each.dataset.key === key);
    if (!heading) return;
    direction ??= heading.dataset.best;
    for (const each of headings) each.ariaSort = each === heading ? direction : null;
    const sign = direction === "ascending" ? 1 : -1;
    const ascending = key === "name" ? new Intl.Collator("en", { numeric: true }).compare : (a, b) => a - b;
    const rows = [...table.tBodies[0].rows].map((row) => ({ row, value: row.cells[heading.cellIndex]?.dataset.value }));
    const comesLast = ({ row }) => key !== "name" && "last" in row.dataset;
    rows.sort((a, b) => {
      const [lacksA, lacksB] = [a.value === undefined, b.value === undefined];
      // An undefined figure comes last in either direction.
      const order = lacksA || lacksB ? 0 : sign * ascending(a.value, b.value);
      return lacksA - lacksB || comesLast(a) - comesLast(b) || order || a.row.dataset.order - b.row.dataset.order;
    });
    table.tBodies[0].append(...rows.map(({ row }) => row));
  }

  const announce = (target, detail) => target.dispatchEvent(new CustomEvent("arranged", { bubbles: true, detail }));

  function offerAllRows(table, showsAll) {
    const count = table.tBodies[0].rows.length;
    if (count <= FIRST_ROWS) return;
    const button = Object.assign(document.createElement("button"), { type: "button", className: "sb-button sb-all" });
    const show = () => {
      table.classList.toggle("sb-shortened", !showsAll);
      button.textContent = showsAll ? "Show fewer rows" : `Show all ${count} rows`;
    };
    button.onclick = () => {
      showsAll = !showsAll;
      show();
      announce(table, { rows: showsAll && "all" });
    };
    table.parentElement.after(button);
    show();
  }

  function saveCsv(table, name) {
    const lines = [table, ...table.tBodies[0].rows].map((each) => `${each.dataset.csv}\n`);
    const href = URL.createObjectURL(new Blob(lines, { type: "text/csv" }));
    Object.assign(document.createElement("a"), { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }

  const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  const DIRECTIONS = [[1, 0], [-1, 0], [0, -1], [0, 1], [0.7, -0.7], [0.7, 0.7], [-0.7, -0.7], [-0.7, 0.7]];

  // The nearest free place for a label, up to `reach` pixels from its point.
  function freePlace(label, centre, plot, taken, reach) {
    const { width, height } = label.getBoundingClientRect();
    for (let distance = 9; distance <= reach; distance += 10) {
      for (const [dx, dy] of DIRECTIONS) {
        const [x, y] = [centre.x + dx * distance, centre.y + dy * distance];
        const [left, top] = [x + ((Math.sign(dx) - 1) * width) / 2, y + ((Math.sign(dy) - 1) * height) / 2];
        const box = { left, top, right: left + width, bottom: top + height, x, y, distance };
        const inside = left >= plot.left && box.right <= plot.right + 8 && top >= plot.top - 10 && box.bottom <= plot.bottom;
        if (inside && !taken.some((other) => overlap(box, other))) return box;
      }
    }
  }

  // A name with no room near its point becomes a number, which the legend explains.
  function placeNames(chart) {
    const [leaders, legend] = [".sb-leaders", ".sb-legend"].map((each) => chart.querySelector(each));
    const plot = chart.querySelector(".sb-plot").getBoundingClientRect();
    const taken = [...chart.querySelectorAll(".sb-point:not(.sb-unnamed), .sb-corner")].map((each) => each.getBoundingClientRect());
    const numbered = [];
    leaders.replaceChildren();
    for (const label of chart.querySelectorAll(".sb-label")) {
      const point = label.parentElement.getBoundingClientRect();
      const centre = { x: point.left + point.width / 2, y: point.top + point.height / 2 };
      label.textContent = label.dataset.name;
      let box = freePlace(label, centre, plot, taken, 50);
      if (!box) {
        label.textContent = numbered.push(label.dataset.name);
        box = freePlace(label, centre, plot, taken, plot.width);
      }
      if (!box) continue;
      taken.push(box);
      Object.assign(label.style, { left: `${box.left - point.left}px`, top: `${box.top - point.top}px` });
      if (box.distance > 9) {
        const line = leaders.appendChild(document.createElementNS(leaders.namespaceURI, "line"));
        const ends = { x1: centre.x - plot.left, y1: centre.y - plot.top, x2: box.x - plot.left, y2: box.y - plot.top };
        for (const [name, value] of Object.entries(ends)) line.setAttribute(name, value);
      }
    }
    // Last, because a longer legend can scroll the page, which moves all that was measured.
    legend.replaceChildren(...numbered.map((textContent) => Object.assign(document.createElement("li"), { textContent })));
  }

  const resized = new ResizeObserver((changes) => {
    for (const { target } of changes) {
      if (target.isConnected) placeNames(target.parentElement);
      else resized.unobserve(target);
    }
  });

  document.addEventListener("click", ({ target }) => {
    const heading = target.closest(".sb-figures thead th:has(button)");
    if (heading) {
      const { key, best } = heading.dataset;
      const direction = heading.ariaSort !== best ? best : best === "ascending" ? "descending" : "ascending";
      sort(heading.closest("table"), key, direction);
      announce(heading, { sort: direction === best ? key : `${key},${direction}` });
    }
    const save = target.closest("[data-save-csv]");
    if (save) saveCsv(save.closest("section").querySelector("table[data-csv]"), save.dataset.saveCsv);
  });

  // To be called on whatever is added to the page.
  function prepare(root, showsAllRows = false) {
    root.querySelectorAll("table.sb-ranked").forEach((table) => offerAllRows(table, showsAllRows));
    root.querySelectorAll(".sb-scatter .sb-plot").forEach((plot) => resized.observe(plot));
  }

  return { prepare, sort };
})();
