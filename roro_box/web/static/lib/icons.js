import { h, svg } from "./dom.js";

const ring = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;

const PATHS = {
  talk: "M5 5h14a2 2 0 0 1 2 2v8a2 2 0 0 1-2 2h-7l-5 4v-4H5a2 2 0 0 1-2-2V7a2 2 0 0 1 2-2",
  home: "M3 11l9-8 9 8M5.5 9.5V20H10v-6h4v6h4.5V9.5",
  pulse: "M3 12h4l3-7 4 14 3-7h4",
  lamp: "M9 16c0-2-3-3-3-7a6 6 0 0 1 12 0c0 4-3 5-3 7zM10 20h4",
  timer: `${ring(12, 13, 8)}M12 9v4l3 2M10 2h4`,
  waves: `${ring(12, 12, 1.5)}M8 8a6 6 0 0 0 0 8M16 8a6 6 0 0 1 0 8M5 5a10 10 0 0 0 0 14M19 5a10 10 0 0 1 0 14`,
  phone: "M9 3h6a2 2 0 0 1 2 2v14a2 2 0 0 1-2 2H9a2 2 0 0 1-2-2V5a2 2 0 0 1 2-2M11 18h2",
  bookmark: "M6 3h12v18l-6-4-6 4z",
  lines: "M4 6h16M4 12h16M4 18h10",
  heart: "M12 20C5 15 3 12 3 9a4.7 4.7 0 0 1 9-2 4.7 4.7 0 0 1 9 2c0 3-2 6-9 11",
  face: `${ring(12, 12, 9)}M9 9.5v1M15 9.5v1M8.5 14.5q3.5 3.5 7 0`,
  person: `${ring(12, 8, 4)}M4 21a8 6.5 0 0 1 16 0`,
  box: "M12 3l8 4.5v9L12 21l-8-4.5v-9zM4 7.5l8 4.5 8-4.5M12 12v9",
  sliders: `M3 7h4M12 7h9M3 17h9M17 17h4${ring(9.5, 7, 2.5)}${ring(14.5, 17, 2.5)}`,
  archive: "M3 4h18v5H3zM5 9v11h14V9M10 13h4",
  lock: "M5 11h14v10H5zM8 11V7a4 4 0 0 1 8 0v4",
  contrast: `${ring(12, 12, 9)}M12 3v18M12 8h7.5M12 12h9M12 16h7.5`,
  leave: "M10 4H4v16h6M9 12h12M17 8l4 4-4 4",
  plus: "M12 5v14M5 12h14",
  check: "M5 13l4.5 4.5L19 7",
  close: "M6 6l12 12M18 6L6 18",
  edit: "M4 20l1-5L16 4l4 4L9 19zM14 6l4 4",
  bin: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
  download: "M12 4v11M7 11l5 5 5-5M5 20h14",
  play: "M8 5l11 7-11 7z",
  stop: "M7 7h10v10H7z",
  send: "M12 20V5M6 11l6-6 6 6",
  picture: `M3 5h18v14H3zM3 17l5-5 5 5 3-3 5 4${ring(16, 9.5, 1)}`,
  microphone: "M9 6a3 3 0 0 1 6 0v5a3 3 0 0 1-6 0zM5 11a7 7 0 0 0 14 0M12 18v3",
  microphoneOff: "M9 6a3 3 0 0 1 6 0v5a3 3 0 0 1-6 0zM5 11a7 7 0 0 0 14 0M12 18v3M4 3l16 18",
  speaker: "M4 9h4l5-4v14l-5-4H4zM16.5 9a4.5 4.5 0 0 1 0 6M19 6a8.5 8.5 0 0 1 0 12",
  speakerOff: "M4 9h4l5-4v14l-5-4H4zM17 9.5l5 5M22 9.5l-5 5",
};

export const icon = (name) =>
  svg("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: PATHS[name] }));

// Lazy, or it would be fetched and parsed ahead of the page's own content.
export const logo = () => h("img", { loading: "lazy", src: new URL("../icon.svg", import.meta.url), alt: "" });
