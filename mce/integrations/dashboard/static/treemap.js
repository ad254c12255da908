// The squarified treemap of Bruls, Huizing and van Wijk: boxes as near to squares as their areas allow.

/** Lay `items` out in `box`, each with an area in proportion to `weigh(item)`. */
export function squarify(items, weigh, box) {
  const sorted = items.map((item) => ({ item, area: weigh(item) })).sort((a, b) => b.area - a.area);
  const scale = (box.width * box.height) / sorted.reduce((sum, each) => sum + each.area, 0);
  for (const each of sorted) each.area *= scale;
  const placed = [];
  let { x, y, width, height } = box;
  while (placed.length < sorted.length) {
    const [start, side] = [placed.length, Math.min(width, height)];
    const worst = (sum, least) => Math.max((side ** 2 * sorted[start].area) / sum ** 2, sum ** 2 / (side ** 2 * least));
    let [end, sum] = [start + 1, sorted[start].area];
    while (end < sorted.length && worst(sum + sorted[end].area, sorted[end].area) <= worst(sum, sorted[end - 1].area)) {
      sum += sorted[end++].area;
    }
    const [thickness, isWide] = [sum / side, width >= height];
    let along = 0;
    for (const { item, area } of sorted.slice(start, end)) {
      const length = area / thickness;
      placed.push(isWide
        ? { item, x, y: y + along, width: thickness, height: length }
        : { item, x: x + along, y, width: length, height: thickness });
      along += length;
    }
    if (isWide) [x, width] = [x + thickness, width - thickness];
    else [y, height] = [y + thickness, height - thickness];
  }
  return placed;
}
