// How elements and their text are drawn: what hides them, clips them or adds to them.

const NOWHERE = { left: 0, top: 0, right: 0, bottom: 0 };

const overlap = (a, b) => ({
  left: Math.max(a.left, b.left),
  top: Math.max(a.top, b.top),
  right: Math.min(a.right, b.right),
  bottom: Math.min(a.bottom, b.bottom),
});
const hasArea = (box) => box.right > box.left && box.bottom > box.top;

const viewport = () => ({
  left: 0,
  top: 0,
  right: visualViewport.width,
  bottom: visualViewport.height,
});

// Where things can be seen or scrolled to: one area for each way of positioning.
function outermost() {
  const styles = [document.documentElement, document.body]
    .filter(Boolean)
    .map((element) => getComputedStyle(element));
  const scrollsSideways = !styles.some(
    ({ overflowX }) => overflowX === 'hidden' || overflowX === 'clip',
  );
  const fixed = viewport();
  const isMirrored = styles.some(({ direction }) => direction === 'rtl');
  const flow = {
    left: scrollsSideways && isMirrored ? -Infinity : -scrollX,
    right: scrollsSideways && !isMirrored ? Infinity : fixed.right - scrollX,
    top: -scrollY,
    bottom: Infinity,
  };
  return {
    isDrawn: true,
    isFaded: false,
    isTurned: false,
    flow,
    absolute: flow,
    fixed,
  };
}

// The area that an element leaves to its content.
function inside(element, style, box, area) {
  if (style.overflow === 'visible' || ['inline', 'contents'].includes(style.display)) return area;
  if (element === document.documentElement) return area;
  if (element === document.body) return element.scrollTop > 0 ? { ...area, top: -Infinity } : area;
  const inner = { ...area };
  const border = (side) => parseFloat(style.getPropertyValue(`border-${side}-width`));
  for (const [overflow, start, end] of [
    [style.overflowX, 'left', 'right'],
    [style.overflowY, 'top', 'bottom'],
  ]) {
    if (overflow === 'visible') continue;
    inner[start] = Math.max(area[start], box[start] + border(start));
    inner[end] = Math.min(area[end], box[end] - border(end));
    if (inner[end] - inner[start] <= 1) return NOWHERE;
    if (overflow === 'auto' || overflow === 'scroll') {
      [inner[start], inner[end]] = [-Infinity, Infinity];
    }
  }
  return inner;
}

function isCutAway({ clipPath, clip, position }) {
  const isPlaced = position === 'absolute' || position === 'fixed';
  const isShut = /^inset\((50%\)|[^)]*\b100%)|^circle\(0(px|%)?[ )]/.test(clipPath);
  return isShut || (isPlaced && /^rect\(([01]px,? ?){4}\)$/.test(clip));
}

const turnsOver = ({ transform }) =>
  transform.startsWith('matrix3d') && new DOMMatrix(transform).m33 < 0;

// The browser has no names for what it leaves undrawn until a person scrolls there. An animation
// changes that, and leaves the markup as it is.
function draw(element) {
  element.animate({ contentVisibility: ['visible', 'visible'] }, { fill: 'forwards' });
}

// How an element is drawn, and what follows from that for its content.
function layout(element, outer) {
  const style = outer.isDrawn ? getComputedStyle(element) : null;
  if (!style || (style.display !== 'contents' && !element.checkVisibility())) {
    return { ...outer, isDrawn: false, style: null, hasBox: false };
  }
  if (style.contentVisibility === 'auto') draw(element);
  const isOnTop = style.position !== 'static' && element.matches(':modal, :popover-open');
  const around = isOnTop ? outermost() : outer;
  const isTurned = around.isTurned !== turnsOver(style);
  const isAway = isCutAway(style) || (isTurned && style.backfaceVisibility === 'hidden');
  const box = element.getBoundingClientRect();
  const area = isAway ? NOWHERE : (around[style.position] ?? around.flow);
  const flow = inside(element, style, box, area);
  const holdsFixed = isAway || style.transform !== 'none' || style.filter !== 'none';
  const isSpeck = flow === NOWHERE && Math.min(box.width, box.height) <= 1;
  return {
    isDrawn: true,
    isFaded: around.isFaded || style.opacity === '0' || style.filter.includes('opacity(0)'),
    isTurned,
    isPainted: around.isPainted || style.backgroundClip === 'text',
    flow,
    absolute: holdsFixed || style.position !== 'static' ? flow : around.absolute,
    fixed: holdsFixed ? flow : around.fixed,
    style,
    box,
    hasBox: style.visibility === 'visible' && hasArea(overlap(box, area)) && !isSpeck,
  };
}

// Its child nodes, in the order in which they are drawn.
function children(element, style) {
  if (element.shadowRoot) {
    const unslotted = [...element.children].filter((child) => !child.assignedSlot);
    return [...element.shadowRoot.childNodes, ...unslotted];
  }
  const slotted = element.assignedNodes?.() ?? [];
  const all = slotted.length ? slotted : [...element.childNodes];
  if (!/flex|grid/.test(style?.display)) return all;
  const order = (node) =>
    node.nodeType === Node.ELEMENT_NODE ? Number(getComputedStyle(node).order) : 0;
  all.sort((one, other) => order(one) - order(other));
  return style.flexDirection.endsWith('reverse') ? all.reverse() : all;
}

function transformed(text, { textTransform }) {
  if (textTransform === 'uppercase') return text.toUpperCase();
  if (textTransform === 'lowercase') return text.toLowerCase();
  if (textTransform === 'capitalize')
    return text.replace(/(?<!\S)\p{L}/gu, (letter) => letter.toUpperCase());
  return text;
}

// Clear letters may let a painted background through.
function isInked(style, isPainted) {
  const isClear = /(^rgba\(.*,| \/) 0\)$/.test(style.webkitTextFillColor);
  const isMasked = style.webkitTextSecurity !== 'none';
  return style.visibility === 'visible' && !isMasked && (!isClear || isPainted);
}

// Of a pseudo-element, which has no box that could be measured.
const isApparent = (style) =>
  style.display !== 'none' &&
  style.opacity !== '0' &&
  isInked(style, style.backgroundClip === 'text');

// The strings of `content`, without the alternative text after a slash.
function generated(style) {
  if (['none', 'normal'].includes(style.content) || !isApparent(style)) return '';
  let text = '';
  for (const [part, words] of style.content.matchAll(/url\(".*?"\)|"((?:[^"\\]|\\.)*)"|\//g)) {
    if (part === '/') break;
    text += (words ?? '').replace(
      /\\([0-9a-f]{1,6}) ?|\\(.)/gi,
      (_, code, plain) => plain ?? String.fromCodePoint(parseInt(code, 16)),
    );
  }
  return text;
}
