// Pictures and landmarks on a canvas.

/** @import {Clip} from "./clip.js" */
/** @typedef {{x: number, y: number, width: number, height: number}} Area */

const LINES = [[0, 16], [17, 21], [22, 26], [27, 30], [31, 35]];
const LOOPS = [[36, 41], [42, 47], [48, 59], [60, 67]];
const FACE_MARGIN = 1.45;

/** A cleared context in CSS pixels, sharp on any screen. @param {HTMLCanvasElement} canvas @param {{width: number, height: number}} size */
export function blank(canvas, { width, height }) {
  const [pixelsWide, pixelsHigh] = [Math.round(width * devicePixelRatio), Math.round(height * devicePixelRatio)];
  if (canvas.width !== pixelsWide || canvas.height !== pixelsHigh) Object.assign(canvas, { width: pixelsWide, height: pixelsHigh });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  context.clearRect(0, 0, width, height);
  return context;
}

/**
 * Draws a frame into an area, whole or zoomed to the face.
 * @param {CanvasRenderingContext2D} context @param {Area} area @param {Clip} clip @param {number} frame
 * @param {ImageBitmap} bitmap @param {{zoom: boolean, landmarks?: boolean}} looks
 * @returns {Area} Where the whole frame lies, in the canvas.
 */
export function drawFrame(context, area, clip, frame, bitmap, { zoom, landmarks }) {
  const [width, height] = clip.brief.size ?? [bitmap.width, bitmap.height];
  const face = zoom ? faceBox(clip, frame) : null;
  const side = face ? FACE_MARGIN * Math.max(face[2] - face[0], face[3] - face[1]) : 0;
  const scale = face ? Math.min(area.width, area.height) / side : Math.min(area.width / width, area.height / height);
  const middle = face ? [(face[0] + face[2]) / 2, (face[1] + face[3]) / 2 - 0.05 * side] : [width / 2, height / 2];
  const x = area.x + area.width / 2 - scale * middle[0];
  const y = area.y + area.height / 2 - scale * middle[1];

  context.save();
  context.beginPath();
  context.rect(area.x, area.y, area.width, area.height);
  context.clip();
  context.drawImage(bitmap, x, y, width * scale, height * scale);
  const points = landmarks && clip.points(frame);
  if (points) drawLandmarks(context, (point) => [x + scale * (points[2 * point] + 0.5), y + scale * (points[2 * point + 1] + 0.5)]);
  context.restore();
  return { x, y, width: width * scale, height: height * scale };
}

/** Where the face usually is, so that the zoom holds still; or where it is now, if it has moved away. */
function faceBox(/** @type {Clip} */ clip, /** @type {number} */ frame) {
  const [usual, points] = [clip.brief.face, clip.points(frame)];
  if (!usual || !points) return usual;
  const [xs, ys] = [points.filter((_, at) => at % 2 === 0), points.filter((_, at) => at % 2 === 1)];
  const now = [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)];
  return now.some((edge, at) => Math.abs(edge - usual[at]) > 0.2 * (usual[2] - usual[0])) ? now : usual;
}

/** @param {CanvasRenderingContext2D} context @param {(point: number) => [number, number]} place */
function drawLandmarks(context, place) {
  context.beginPath();
  for (const part of [...LINES, ...LOOPS]) {
    context.moveTo(...place(part[0]));
    for (let point = part[0] + 1; point <= part[1]; point++) context.lineTo(...place(point));
    if (LOOPS.includes(part)) context.closePath();
  }
  context.strokeStyle = "rgba(94, 234, 212, 0.55)";
  context.stroke();
  // A dark edge keeps the points visible on pale skin.
  for (const [colour, size] of [["#042f2e", 4.5], ["#5eead4", 2.5]]) {
    context.fillStyle = colour;
    for (let point = 0; point < 68; point++) context.fillRect(...place(point).map((at) => at - size / 2), size, size);
  }
}
