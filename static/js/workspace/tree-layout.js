// Where the nodes of a discussion's tree stand. A node is an element whose `data-parent` is its parent's id.

// work.css has this size too.
export const NODE_WIDTH_PX = 124;
export const NODE_HEIGHT_PX = 72;
const COLUMN_PX = 136;
const ROW_PX = 96;

/** Return each node's place by its id. A first child stands below its parent, and a later one in a new column. */
export function placeNodes(nodes) {
  const children = Map.groupBy(nodes, (node) => node.dataset.parent);
  const places = new Map();
  const stack = children.get(nodes[0].dataset.parent).toReversed();
  let column = -1;
  let previous = null;
  while (stack.length) {
    const node = stack.pop();
    const parent = places.get(node.dataset.parent);
    if (previous?.id !== node.dataset.parent) column += 1;
    places.set(node.id, { node, parent, x: column * COLUMN_PX, y: parent ? parent.y + ROW_PX : 0 });
    stack.push(...(children.get(node.id) ?? []).toReversed());
    previous = node;
  }
  return places;
}

/** Return the SVG path from a place up to its parent's. */
export function lineToParent({ x, y, parent }) {
  const middle = NODE_WIDTH_PX / 2;
  const bend = y - (ROW_PX - NODE_HEIGHT_PX) / 2;
  return parent ? `M${parent.x + middle} ${parent.y + NODE_HEIGHT_PX}V${bend}H${x + middle}V${y}` : "";
}
