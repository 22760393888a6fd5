// Finds where the mouse can reach an element, and scrolls.

const CONTROLS =
  'a[href], button, input, select, textarea, [role=button], [role=link], [role=checkbox]';

function hitAt(x, y) {
  let hit = document.elementFromPoint(x, y);
  for (let inner; (inner = hit?.shadowRoot?.elementFromPoint(x, y)) && inner !== hit;) hit = inner;
  return hit;
}

// Text in a slot is hit as its host, though it is drawn in the element.
function reaches(hit, element) {
  const holdsText = element.getRootNode().host === hit && element.querySelector('slot') !== null;
  return holdsText || lineage(hit).some((at) => at === element || at.control === element);
}

// A floating label, a placeholder or a drawn checkbox lies over its control, and is no bigger.
function isDecoration(hit, element) {
  const isOverlay = lineage(hit).some(
    (at) => !lineage(element).includes(at) && getComputedStyle(at).position === 'fixed',
  );
  return (
    !isOverlay &&
    hit.getBoundingClientRect().height <= 2 * Math.max(element.getBoundingClientRect().height, 24)
  );
}

function covered(hit, element) {
  if (!hit) return 'it is outside the window';
  if (lineage(element).includes(hit)) return 'it takes no clicks';
  const cover =
    lineage(hit).find(
      (at) => at.matches('dialog, [role$=dialog]') && !lineage(element).includes(at),
    ) ?? hit;
  const attributes = ['id', 'class', 'role', 'aria-label'].filter((name) =>
    cover.getAttribute(name),
  );
  const tag = [
    cover.localName,
    ...attributes.map((name) => `${name}="${cover.getAttribute(name)}"`),
  ].join(' ');
  const words = tidy(cover.innerText).split(' ').slice(0, 8).join(' ');
  return `it is covered by <${tag}> ${words}`.trim();
}

// The middle first. A place on another control inside it is the last choice.
function freePlace(element, allowsDecoration) {
  const whole =
    [...element.getClientRects()].find(({ width, height }) => width && height) ??
    contentBox(element);
  const [left, top] = [Math.max(whole.left, 0), Math.max(whole.top, 0)];
  const [width, height] = [
    Math.min(whole.right, innerWidth) - left,
    Math.min(whole.bottom, innerHeight) - top,
  ];
  const places = [
    [0.5, 0.5],
    [0.1, 0.5],
    [0.9, 0.5],
    [0.5, 0.15],
    [0.5, 0.85],
  ].map(([across, down]) => {
    const [x, y] = [left + width * across, top + height * down];
    return { x, y, hit: width > 0 && height > 0 ? hitAt(x, y) : null };
  });
  const free = places.filter(({ hit }) => hit && reaches(hit, element));
  const isOwn = ({ hit }) =>
    lineage(hit).every(
      (at) => !at.matches(CONTROLS) || lineage(element).includes(at) || at === element.control,
    );
  const [middle] = places;
  const place =
    free.find(isOwn) ??
    free[0] ??
    (allowsDecoration && middle.hit && isDecoration(middle.hit, element) ? middle : null);
  return place ?? { obstacle: covered(middle.hit, element) };
}

function contentBox(element) {
  const range = document.createRange();
  range.selectNodeContents(element);
  return range.getBoundingClientRect();
}

// The page may shift between the look and the click. A click that misses is swallowed, and tried
// again.
let aimed = null;
function guard(event) {
  if (!aimed || !event.isTrusted) return;
  const [hit] = event.composedPath();
  aimed.missed ||= aimed.element.isConnected && hit !== aimed.hit && !reaches(hit, aimed.element);
  // Once a press has landed, the page may move what it likes.
  if (!aimed.missed) return void (aimed = null);
  event.preventDefault();
  event.stopImmediatePropagation();
}
for (const kind of [
  'pointerdown',
  'mousedown',
  'pointerup',
  'mouseup',
  'click',
  'dblclick',
  'auxclick',
  'contextmenu',
])
  addEventListener(kind, guard, true);

let lastPlace = null;
// Scrolls no more than it must, since a hover would be lost.
own.place = (index, allowsDecoration, mayScroll) => {
  const element = elementAt(index);
  let place = freePlace(element, allowsDecoration);
  if (place.obstacle && mayScroll) {
    own.scrollTo(index);
    place = freePlace(element, allowsDecoration);
  }
  if (place.obstacle) throw place.obstacle;
  lastPlace = { element, hit: place.hit, missed: false };
  return [place.x, place.y];
};
own.aim = () => void (aimed = lastPlace);
own.missed = () => {
  const missed = aimed?.missed === true;
  aimed = null;
  return missed;
};

// A place in a frame's document, as one in this document.
own.through = (index, [x, y]) => {
  const frame = elementAt(index);
  const box = frame.getBoundingClientRect();
  const { paddingLeft, paddingTop } = getComputedStyle(frame);
  const scale = box.width / frame.offsetWidth;
  const place = [
    box.left + (frame.clientLeft + parseFloat(paddingLeft) + x) * scale,
    box.top + (frame.clientTop + parseFloat(paddingTop) + y) * scale,
  ];
  if (!hitAt(...place)) own.scrollTo(index);
  const hit = hitAt(...place);
  if (hit !== frame) throw covered(hit, frame);
  return place;
};

own.scrollTo = (index) =>
  void elementAt(index).scrollIntoView({
    block: 'center',
    inline: 'center',
    behavior: 'instant',
  });

own.scroll = (index, reach) => {
  const scrolls = (element) =>
    element.scrollHeight > element.clientHeight + 1 &&
    /auto|scroll/.test(getComputedStyle(element).overflowY);
  const largest = (elements) =>
    elements
      .filter(scrolls)
      .sort((a, b) => b.clientHeight * b.clientWidth - a.clientHeight * a.clientWidth)[0];
  const all = own.elements.filter(Boolean);
  const page = document.scrollingElement;
  let scroller = page.scrollHeight > page.clientHeight ? page : largest(all);
  if (index !== null) {
    const element = elementAt(index);
    scroller =
      largest(all.filter((at) => lineage(at).includes(element))) ??
      lineage(element).find(scrolls) ??
      scroller;
  }
  const by = {
    Top: -scroller?.scrollHeight,
    Up: -scroller?.clientHeight,
    Down: scroller?.clientHeight,
    Bottom: scroller?.scrollHeight,
  };
  scroller?.scrollBy({ top: by[reach], behavior: 'instant' });
};
