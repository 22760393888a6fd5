// Finds where the mouse can reach an element.

const CONTROLS =
  'a[href], button, input, select, textarea, [role=button], [role=link], [role=checkbox]';
// The places in an element that are tried, as shares of its width and height.
const SPOTS = [
  [0.5, 0.5],
  [0.1, 0.5],
  [0.9, 0.5],
  [0.5, 0.15],
  [0.5, 0.85],
];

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
  const apart = lineage(hit).filter((at) => !lineage(element).includes(at));
  const isForeign = (at) => at.matches(CONTROLS) || getComputedStyle(at).position === 'fixed';
  if (apart.some(isForeign)) return false;
  const [cover, box] = [hit.getBoundingClientRect(), element.getBoundingClientRect()];
  if (getComputedStyle(element).opacity === '0' || box.width <= 4) {
    return cover.height <= 2 * Math.max(box.height, 24);
  }
  const overhangs = [
    box.left - cover.left,
    box.top - cover.top,
    cover.right - box.right,
    cover.bottom - box.bottom,
  ];
  return apart.length > 0 && overhangs.every((overhang) => overhang <= 8);
}

const isOutside = (x, y, box) => x < box.left || x > box.right || y < box.top || y > box.bottom;

// A link may be stretched over a card, and a caption may wait unseen for the mouse. To a person,
// neither covers the words or the picture below it.
function isSheer(hit, element, x, y) {
  if (lineage(element).some((at) => at.matches(CONTROLS))) return false;
  const isStretched = hit.matches('a') && isOutside(x, y, hit.getBoundingClientRect());
  const { opacity, position } = getComputedStyle(hit);
  const isWaiting = opacity === '0' && position === 'absolute';
  return isStretched || (isWaiting && parent(hit).contains(element));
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
  const whole = [...element.getClientRects()].find(hasArea) ?? contentBox(element);
  const box = overlap(whole, viewport());
  if (!hasArea(box)) return { obstacle: covered(null, element) };
  const places = SPOTS.map(([across, down]) => {
    const x = box.left + (box.right - box.left) * across;
    const y = box.top + (box.bottom - box.top) * down;
    return { x, y, hit: hitAt(x, y) };
  });
  const free = places.filter(({ hit }) => hit && reaches(hit, element));
  const isOwn = (at) =>
    !at.matches(CONTROLS) || lineage(element).includes(at) || at === element.control;
  const place = free.find(({ hit }) => lineage(hit).every(isOwn)) ?? free[0];
  if (place) return place;
  const [{ x, y, hit }] = places;
  const isHarmless =
    hit && ((allowsDecoration && isDecoration(hit, element)) || isSheer(hit, element, x, y));
  return isHarmless ? places[0] : { obstacle: covered(hit, element) };
}

function contentBox(element) {
  const range = document.createRange();
  range.selectNodeContents(element);
  return range.getBoundingClientRect();
}

// The page may shift between the look and the click. A press that misses is swallowed, and tried
// again. Once one has landed, the page may do what it likes.
let aimed = null;
function guard(event) {
  if (!aimed || !event.isTrusted) return;
  const [hit] = event.composedPath();
  const isOnIt = hit === aimed.hit || reaches(hit, aimed.element);
  if (event.type === 'pointerdown' && !aimed.outcome) {
    aimed.outcome = isOnIt || !aimed.element.isConnected ? 'hit' : 'missed';
  }
  if (aimed.outcome === 'missed') {
    event.preventDefault();
    event.stopImmediatePropagation();
  } else if (event.type === 'pointerup' && !isOnIt && hasSlipped(aimed, event)) {
    aimed.outcome = 'slipped';
  }
  aimed.hasClicked ||= event.type === 'click';
}
const GUARDED = setOf(
  'pointerdown mousedown pointerup mouseup click dblclick auxclick contextmenu',
);
for (const kind of GUARDED) addEventListener(kind, guard, true);

// Whether a control is still there, but no longer under the mouse, so that no click will come.
function hasSlipped({ element, hasClicked }, { x, y, button }) {
  const box = element.getBoundingClientRect();
  const awaitsClick =
    button === 0 && !hasClicked && element.matches(CONTROLS) && element.ariaExpanded !== 'true';
  return awaitsClick && hasArea(box) && isOutside(x, y, box);
}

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
  lastPlace = { element, hit: place.hit };
  return [place.x, place.y];
};
own.aim = () => void (aimed = lastPlace);
own.outcome = () => {
  const outcome = aimed?.outcome ?? 'hit';
  aimed = null;
  return outcome;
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
  const hit = hitAt(...place);
  if (hit !== frame) throw covered(hit, frame);
  return place;
};
