// Draws each [data-chart] element from the Plotly figure inside it.
// A trace may have `links`, one URL for each point (nested for a heat map), which a click opens.
(() => {
  const plotlyUrl = document.currentScript.dataset.plotly;
  // Plotly reads these as HTML, and they hold users' text. Templates are ours, and stay as they are.
  const TEXT_KEYS = new Set(["x", "y", "text", "hovertext", "name", "labels", "customdata", "ticktext", "categoryarray", "title"]);
  const ESCAPES = { "&": "&amp;", "<": "&lt;", ">": "&gt;" };
  const axis = { gridcolor: "#eceef3", zerolinecolor: "#c5cad6", linecolor: "#e2e5ec", automargin: true, fixedrange: true, ticklabelstandoff: 6 };
  const template = {
    layout: {
      font: { family: getComputedStyle(document.documentElement).getPropertyValue("--font"), size: 12, color: "#5a6378" },
      margin: { l: 4, r: 8, t: 8, b: 4 },
      paper_bgcolor: "transparent",
      plot_bgcolor: "transparent",
      xaxis: axis,
      yaxis: axis,
      legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom", traceorder: "normal" },
      hovermode: "closest",
      hoverlabel: { bgcolor: "#1a2033", bordercolor: "#1a2033", font: { color: "#fff" } },
    },
  };
  let plotly;

  // Plotly is large, so only pages with a chart fetch it.
  function loadPlotly() {
    plotly ??= new Promise((onload) => {
      document.head.append(Object.assign(document.createElement("script"), { src: plotlyUrl, onload }));
    });
    return plotly;
  }

  function escaped(value, isText = false) {
    if (typeof value === "string") return isText ? value.replace(/[&<>]/g, (sign) => ESCAPES[sign]) : value;
    if (Array.isArray(value)) return value.map((item) => escaped(item, isText));
    if (value === null || typeof value !== "object") return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, escaped(item, TEXT_KEYS.has(key))]));
  }

  async function draw(element) {
    const source = element.querySelector("script");
    if (!source) return;
    const { data, layout } = escaped(JSON.parse(source.textContent));
    source.remove();
    await loadPlotly();
    await Plotly.newPlot(element, data, { template, ...layout }, { displayModeBar: false, responsive: true });
    element.classList.toggle("linked", data.some((trace) => trace.links));
    element.on("plotly_click", ({ points: [point] }) => {
      const link = [point.pointNumber].flat().reduce((links, index) => links?.[index], data[point.curveNumber].links);
      if (link) window.location.assign(link);
    });
  }

  const drawAll = () => document.querySelectorAll("[data-chart]").forEach(draw);
  document.addEventListener("htmx:afterSettle", drawAll);
  drawAll();
})();
