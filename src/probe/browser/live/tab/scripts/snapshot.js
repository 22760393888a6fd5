// Lists a document's nodes as they are drawn. It judges nothing.

const UNSEEN = setOf('script style noscript template head title textarea');
const PUSHED = setOf('submit button reset');
const UNTYPED = setOf('password checkbox radio hidden image range color file');
// Controls that are often transparent or hidden, while something else is drawn in their place.
const STOOD_IN_FOR = `:is(select, input:is([type=checkbox], [type=radio], [type=file], [type=range],
  [role=combobox])):not([aria-hidden=true])`;

// What a form control shows in place of children, and where that comes from.
function content(element) {
  const { localName, type, value } = element;
  if (localName === 'select') {
    const shown = element.multiple || element.size > 1 ? element.options : element.selectedOptions;
    return [[...shown].map((option) => option.label).join(' ')];
  }
  if (localName === 'input' && PUSHED.has(type)) return [value];
  if (localName !== 'textarea' && (localName !== 'input' || UNTYPED.has(type))) return null;
  const showsPlaceholder = !value && isApparent(getComputedStyle(element, '::placeholder'));
  return [showsPlaceholder ? element.placeholder : value, 'typed'];
}

// A loader keeps the real address aside, and leaves none or a placeholder until a person is near.
function isDeferred(element) {
  if (!element.matches('img, iframe:not([srcdoc])')) return false;
  const addresses = [element.currentSrc, element.getAttribute('src'), element.srcset];
  const isKeptAside = ['src', 'srcset', 'lazySrc'].some(
    (name) => element.dataset[name] && !addresses.includes(element.dataset[name]),
  );
  return isKeptAside && addresses.every((address) => /^(data:|about:blank|$)/.test(address ?? ''));
}

// Whether it stands for a picture, and has nothing to show but one that has not loaded.
function wrapsNoPicture(element, style) {
  if (!element.matches('picture, [role=img], [role=image]')) return false;
  const parts = [...element.children].filter((child) => child.localName !== 'source');
  const isUnloaded = (part) => part.localName === 'img' && !part.naturalWidth && !isDeferred(part);
  const isDecorated = (which) => getComputedStyle(element, which).content !== 'none';
  return (
    parts.length > 0 &&
    parts.every(isUnloaded) &&
    !element.textContent.trim() &&
    style.backgroundImage === 'none' &&
    !['::before', '::after'].some(isDecorated)
  );
}

class Snapshot {
  nodes = [];
  // The element behind each node, or null for text.
  elements = [];

  constructor(wants) {
    this.wants = wants;
  }

  add(node, element) {
    this.elements.push(element);
    return this.nodes.push(node) - 1;
  }

  addWords(parent, text, visible, style, origin) {
    const drawn = visible && style ? transformed(text, style) : text;
    this.add({ parent, text, visible, origin, drawn: drawn === text ? undefined : drawn }, null);
    return visible;
  }

  // Says whether it shows.
  addText(text, parent, outer) {
    if (!text.data.trim()) {
      this.addWords(parent, ' ', outer.isDrawn);
      return false;
    }
    const isFolded =
      this.elements[parent].matches('details:not([open])') ||
      outer.style?.contentVisibility === 'hidden';
    if (!outer.isDrawn || outer.isFaded || isFolded || !isInked(outer.style, outer.isPainted)) {
      return this.addWords(parent, text.data, false);
    }
    const range = document.createRange();
    range.selectNode(text);
    const box = range.getBoundingClientRect();
    if (this.wants.places) this.nodes[parent].textLine ??= [box.top, box.bottom];
    return this.addWords(parent, text.data, hasArea(overlap(box, outer.flow)), outer.style);
  }

  addGenerated(element, parent, drawn, which) {
    const hasRoom = drawn.flow !== NOWHERE && (drawn.hasBox || drawn.style?.display === 'contents');
    if (!hasRoom || drawn.isFaded) return;
    const style = getComputedStyle(element, which);
    const text = generated(style);
    const spaced = style.display === 'inline' ? text : ` ${text} `;
    if (text) this.addWords(parent, spaced, true, style, 'generated');
  }

  // Says whether it shows.
  addElement(element, parent, outer) {
    const drawn = layout(element, outer);
    const node = this.describe(element, parent, drawn);
    const index = this.add(node, element);
    this.addGenerated(element, index, drawn, '::before');
    const [text, origin] = (node.visible && content(element)) || [];
    if (text) this.addWords(index, text, true, drawn.style, origin);
    for (const child of children(element, drawn.style)) {
      const isText = child.nodeType === Node.TEXT_NODE && !UNSEEN.has(node.tag);
      if (isText && this.addText(child, index, drawn)) node.visible = true;
      if (child.nodeType === Node.ELEMENT_NODE && this.addElement(child, index, drawn))
        node.visible = true;
    }
    this.addGenerated(element, index, drawn, '::after');
    if (node.tag === 'img' && !element.naturalWidth && element.alt) node.alt = element.alt;
    if (drawn.isDrawn && isDeferred(element)) node.isDeferred = true;
    else if (node.tag === 'img' && !element.naturalWidth) node.visible = false;
    if (node.visible && drawn.style && wrapsNoPicture(element, drawn.style)) node.visible = false;
    // Once a person is there, a blank one is only late.
    if (node.isDeferred && element.naturalWidth <= 1 && drawn.hasBox && isInView(element))
      Object.assign(node, { isDeferred: false, isPending: true });
    if (node.tag === 'img' && drawn.isDrawn && !element.complete) node.isPending = true;
    if (drawn.hasBox && drawn.isFaded) {
      const isStoodInFor = !outer.isFaded && element.matches(STOOD_IN_FOR);
      node[isStoodInFor ? 'visible' : 'faded'] = true;
    }
    return node.visible;
  }

  describe(element, parent, { style, box, hasBox, isFaded }) {
    const node = { parent, tag: element.localName, visible: hasBox && !isFaded };
    const isInline = node.tag !== 'br' && ['inline', 'contents'].includes(style?.display);
    const marks = this.wants.selectors.filter((selector) => element.matches(selector));
    if (!isInline) node.block = true;
    else if (style.marginInline !== '0px' || style.paddingInline !== '0px') node.padded = true;
    if (marks.length) node.marks = marks;
    if (element.shadowRoot) node.host = true;
    if (element.loading === 'lazy' && (node.tag === 'img' || element.src?.startsWith('http')))
      node.isLazy = true;
    if (this.wants.roles) Object.assign(node, meaning(element, style));
    if (this.wants.places && box) {
      Object.assign(node, { line: [box.top, box.bottom], class: element.classList[0] });
    }
    return node;
  }

  // Ties labels to their controls, comboboxes to their lists, and hidden controls to what is drawn
  // for them.
  link() {
    const indices = new Map(this.elements.map((element, index) => [element, index]));
    indices.delete(null);
    const shows = (element) => this.nodes[indices.get(element)]?.visible === true;
    for (const [element, index] of indices) {
      const node = this.nodes[index];
      if (node.tag === 'label') node.control = indices.get(element.control);
      if (node.role === 'combobox' || node.popup) node.list = indices.get(listOf(element));
      if (node.tag === 'option') node.visible = shows(element.closest('select'));
      if (node.tag === 'input' && !node.visible && element.matches(STOOD_IN_FOR)) {
        node.handle = indices.get(standIns(element).find(shows));
        node.visible = node.handle !== undefined;
      }
    }
  }
}

// A slider's input lies in its thumb, and a checkbox is drawn by its label.
function standIns(input) {
  if (!input.matches('[type=range], [role=combobox]')) return [...input.labels];
  return input.checkVisibility({ visibilityProperty: true }) ? [input.parentElement] : [];
}

// What showed in the last snapshot, and in the last one before a click or a key.
let shown = null;
let shownAtInput = null;
for (const kind of ['pointerdown', 'keydown'])
  addEventListener(kind, () => (shownAtInput = shown), true);

own.snapshot = (wants) => {
  if (wants.roles && !('computedRole' in Element.prototype)) {
    throw new Error('this browser does not tell the roles of elements');
  }
  const snapshot = new Snapshot(wants);
  const around = { ...outermost(), isDrawn: wants.isShown };
  if (document.documentElement) snapshot.addElement(document.documentElement, undefined, around);
  snapshot.link();
  shown = new WeakSet();
  for (const [index, element] of snapshot.elements.entries()) {
    if (!element || !snapshot.nodes[index].visible) continue;
    shown.add(element);
    if (shownAtInput?.has(element) === false) snapshot.nodes[index].isNew = true;
  }
  own.elements = snapshot.elements;
  return snapshot.nodes;
};
