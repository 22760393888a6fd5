// How elements and their text are drawn: what hides them, clips them or adds to them.

const NOWHERE = { left: 0, top: 0, right: 0, bottom: 0 };

const overlap = (a, b) => ({
  left: Math.max(a.left, b.left),
  top: Math.max(a.top, b.top),
  right: Math.min(a.right, b.right),
  bottom: Math.min(a.bottom, b.bottom),
});
const hasArea = (box) => box.right > box.left && box.bottom > box.top;

// Where things can be seen or scrolled to: one area for each way of positioning.
function outermost() {
  const styles = [document.documentElement, document.body]
    .filter(Boolean)
    .map((element) => getComputedStyle(element));
  const scrollsSideways = !styles.some(
    ({ overflowX }) => overflowX === 'hidden' || overflowX === 'clip',
  );
  const { width, height } = visualViewport;
  const isMirrored = styles.some(({ direction }) => direction === 'rtl');
  const flow = {
    left: scrollsSideways && isMirrored ? -Infinity : -scrollX,
    right: scrollsSideways && !isMirrored ? Infinity : width - scrollX,
    top: -scrollY,
    bottom: Infinity,
  };
  return {
    isDrawn: true,
    isFaded: false,
    flow,
    absolute: flow,
    fixed: { left: 0, top: 0, right: width, bottom: height },
  };
}

// The area that an element leaves to its content.
function inside(element, style, box, area) {
  const isPage = element === document.documentElement || element === document.body;
  if (style.overflow === 'visible' || ['inline', 'contents'].includes(style.display)) return area;
  if (isPage)
    return element.scrollTop > 0 && element === document.body ? { ...area, top: -Infinity } : area;
  const inner = { ...area };
  for (const [overflow, start, end] of [
    [style.overflowX, 'left', 'right'],
    [style.overflowY, 'top', 'bottom'],
  ]) {
    if (overflow === 'visible') continue;
    [inner[start], inner[end]] = [Math.max(area[start], box[start]), Math.min(area[end], box[end])];
    if (inner[end] - inner[start] <= 1) return NOWHERE;
    if (overflow === 'auto' || overflow === 'scroll')
      [inner[start], inner[end]] = [-Infinity, Infinity];
  }
  return inner;
}

const isCutAway = ({ clipPath, clip, position }) =>
  /^(inset\((50|100)%\)|circle\(0(px|%)?[ )])/.test(clipPath) ||
  (/^(absolute|fixed)$/.test(position) && /^rect\(([01]px,? ?){4}\)$/.test(clip));

// How an element is drawn, and what follows from that for its content.
function layout(element, outer) {
  const style = outer.isDrawn ? getComputedStyle(element) : null;
  if (!style || (style.display !== 'contents' && !element.checkVisibility()))
    return { ...outer, isDrawn: false, style: null, hasBox: false };
  const around =
    style.position !== 'static' && element.matches(':modal, :popover-open') ? outermost() : outer;
  const box = element.getBoundingClientRect();
  const area = isCutAway(style) ? NOWHERE : (around[style.position] ?? around.flow);
  const flow = inside(element, style, box, area);
  const holdsFixed = area === NOWHERE || style.transform !== 'none' || style.filter !== 'none';
  return {
    isDrawn: true,
    isFaded: around.isFaded || style.opacity === '0',
    flow,
    absolute: holdsFixed || style.position !== 'static' ? flow : around.absolute,
    fixed: holdsFixed ? flow : around.fixed,
    style,
    box,
    hasBox:
      style.visibility === 'visible' &&
      hasArea(overlap(box, area)) &&
      (flow !== NOWHERE || Math.min(box.width, box.height) > 1),
  };
}

function transformed(text, { textTransform }) {
  if (textTransform === 'uppercase') return text.toUpperCase();
  if (textTransform === 'lowercase') return text.toLowerCase();
  if (textTransform === 'capitalize')
    return text.replace(/(?<!\S)\p{L}/gu, (letter) => letter.toUpperCase());
  return text;
}

const isInked = ({ visibility, color, backgroundClip }) =>
  visibility === 'visible' && (!/^rgba\(.*, 0\)$/.test(color) || backgroundClip === 'text');

// The strings of `content`, without the alternative text after a slash.
function generated(style) {
  if (
    ['none', 'normal'].includes(style.content) ||
    style.display === 'none' ||
    style.opacity === '0' ||
    !isInked(style)
  )
    return '';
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
