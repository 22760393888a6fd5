// Lists a document's nodes as they are drawn. It judges nothing.

const UNSEEN = new Set(['script', 'style', 'noscript', 'template', 'head', 'textarea']);
const PUSHED = new Set(['submit', 'button', 'reset']);
const UNTYPED = new Set([
  'password',
  'checkbox',
  'radio',
  'hidden',
  'image',
  'range',
  'color',
  'file',
]);
// The browser names these from their content, which tree.rs has anyway.
const UNNAMED = new Set([
  '',
  'generic',
  'none',
  'row',
  'cell',
  'gridcell',
  'listitem',
  'paragraph',
]);
// What the browser knows by no ARIA role, or by one that a person would not use.
const ROLES = {
  table: 'table',
  tr: 'row',
  td: 'cell',
  th: 'columnheader',
  summary: 'button',
  input: 'textbox',
  iframe: 'frame',
  frame: 'frame',
  svg: 'image',
};
// A class or an ID that says what an element is meant to be.
const STYLED_AS =
  /(modal|dialog|popup|alert|error|toast|snackbar|notification|tooltip|menu|spinner)(?:\s|$)/i;

function roleOf(element) {
  if (element.localName === 'input' && element.type === 'file') return 'file';
  const role = element.computedRole ?? '';
  if (!['', 'generic', 'none'].includes(role)) return role;
  if (element.isContentEditable && !element.parentElement?.isContentEditable) return 'textbox';
  if (element.matches('[role=none], [role=presentation], [type=hidden]')) return '';
  return element.role?.split(' ')[0] ?? ROLES[element.localName] ?? '';
}

// The browser gives no name to what is hidden, inert or behind a dialog, though a person may still
// read its label.
function namesOf(element, role) {
  const names = ['aria-label', 'placeholder', 'title', 'alt'].map((name) =>
    element.getAttribute(name),
  );
  if (!UNNAMED.has(role)) names.unshift(role === 'file' ? '' : element.computedName);
  if (!names[0])
    names.push(
      ...(element.ariaLabelledByElements ?? element.labels ?? [])
        .values()
        .map((label) => label.textContent),
    );
  return [...new Set(names.filter((name) => name?.trim()))];
}

function children(element) {
  if (element.shadowRoot)
    return [
      ...element.shadowRoot.childNodes,
      ...[...element.children].filter((child) => !child.assignedSlot),
    ];
  const slotted = element.assignedNodes?.() ?? [];
  return slotted.length ? slotted : element.childNodes;
}

class Snapshot {
  nodes = [];
  // The element or text behind each node.
  sources = [];

  constructor(wants) {
    this.wants = wants;
  }

  add(node, source) {
    this.sources.push(source);
    return this.nodes.push(node) - 1;
  }

  addWords(parent, text, visible, style, origin) {
    const drawn = visible && style ? transformed(text, style) : text;
    this.add({ parent, text, visible, origin, drawn: drawn === text ? undefined : drawn }, null);
    return visible;
  }

  addText(text, parent, outer) {
    if (!text.data.trim()) return (this.addWords(parent, ' ', outer.isDrawn, null), false);
    const holder = this.sources[parent];
    const isFolded =
      (holder.localName === 'details' && !holder.open) ||
      outer.style?.contentVisibility === 'hidden';
    if (!outer.isDrawn || outer.isFaded || isFolded || !isInked(outer.style))
      return this.addWords(parent, text.data, false);
    const range = document.createRange();
    range.selectNode(text);
    const box = range.getBoundingClientRect();
    if (this.wants.places) this.nodes[parent].textLine ??= [box.top, box.bottom];
    return this.addWords(parent, text.data, hasArea(overlap(box, outer.flow)), outer.style);
  }

  addGenerated(element, parent, own, which) {
    if (
      !own.isDrawn ||
      own.isFaded ||
      own.flow === NOWHERE ||
      !(own.hasBox || own.style.display === 'contents')
    )
      return;
    const style = getComputedStyle(element, which);
    const text = generated(style);
    if (text)
      this.addWords(
        parent,
        style.display === 'inline' ? text : ` ${text} `,
        true,
        style,
        'generated',
      );
  }

  // What a form control shows in place of children.
  addContent(element, parent, { style }) {
    const { localName, type, value } = element;
    if (localName === 'input' && PUSHED.has(type)) this.addWords(parent, value, true, style);
    else if (localName === 'select')
      this.addWords(parent, element.selectedOptions[0]?.label ?? '', true, style);
    else if (localName === 'textarea' || (localName === 'input' && !UNTYPED.has(type))) {
      this.addWords(parent, value || element.placeholder, true, style, 'typed');
    }
  }

  addElement(element, parent, outer) {
    const own = layout(element, outer);
    const tag = element.localName;
    const node = { parent, tag, visible: own.hasBox && !own.isFaded };
    const index = this.add(node, element);
    if (tag === 'br' || !['inline', 'contents'].includes(own.style?.display)) node.block = true;
    else if (own.style.marginInline !== '0px' || own.style.paddingInline !== '0px')
      node.padded = true;
    this.describe(element, node, own);
    this.addGenerated(element, index, own, '::before');
    if (node.visible) this.addContent(element, index, own);
    let shows = false;
    for (const child of children(element)) {
      if (child.nodeType === Node.ELEMENT_NODE) shows = this.addElement(child, index, own) || shows;
      else if (child.nodeType === Node.TEXT_NODE && !UNSEEN.has(tag) && tag !== 'title')
        shows = this.addText(child, index, own) || shows;
    }
    this.addGenerated(element, index, own, '::after');
    node.visible ||= shows;
    if (
      tag === 'img' &&
      !element.naturalWidth &&
      !element.currentSrc.includes('svg') &&
      element.loading !== 'lazy'
    )
      node.visible = false;
    // A control that is drawn by something else in its place.
    if (
      own.hasBox &&
      own.isFaded &&
      !outer.isFaded &&
      element.matches('select, input:is([type=checkbox], [type=radio], [type=file], [type=range])')
    ) {
      node.visible = true;
    } else if (own.hasBox && own.isFaded) node.faded = true;
    return node.visible;
  }

  describe(element, node, { style, box }) {
    const marks = this.wants.selectors.filter((selector) => element.matches(selector));
    if (marks.length) node.marks = marks;
    if (element.shadowRoot) node.host = true;
    if (!this.wants.roles) return;
    const role = roleOf(element);
    const names = namesOf(element, role);
    if (role) node.role = role;
    if (names.length) node.names = names;
    if (style?.cursor === 'pointer') node.pointer = true;
    if (role === 'heading') node.level = Number(element.ariaLevel ?? element.localName[1]) || 2;
    if (role.endsWith('dialog') && element.matches(':modal, [aria-modal=true]')) node.modal = true;
    if (role === 'button' && ['listbox', 'menu', 'true'].includes(element.ariaHasPopup))
      node.popup = true;
    const styled = STYLED_AS.exec(`${element.getAttribute('class')} ${element.id}`);
    if (styled) node.styledAs = styled[1].toLowerCase();
    if (element.colSpan > 1 || element.rowSpan > 1) node.span = [element.colSpan, element.rowSpan];
    if (element.localName === 'option' && element.value === '' && element.index === 0)
      node.prompt = true;
    if (
      element.localName === 'option' &&
      (element.hidden || getComputedStyle(element).display === 'none')
    )
      node.role = '';
    if (this.wants.places && box)
      Object.assign(node, { line: [box.top, box.bottom], class: element.classList[0] });
  }

  // Ties labels to their controls, and comboboxes to their lists.
  link() {
    const indices = new Map(this.sources.map((source, index) => [source, index]));
    indices.delete(null);
    for (const [index, element] of this.sources.entries()) {
      const node = this.nodes[index];
      if (node.tag === 'label') node.control = indices.get(element.control);
      if (node.role === 'combobox' || node.popup) {
        const owned = element.getRootNode().getElementById(element.getAttribute('aria-owns'));
        node.list = indices.get(element.list ?? element.ariaControlsElements?.[0] ?? owned);
      }
      if (node.tag === 'option')
        node.visible = this.nodes[indices.get(element.closest('select'))]?.visible === true;
      if (
        node.tag === 'input' &&
        !node.visible &&
        ['checkbox', 'radio', 'file'].includes(element.type)
      ) {
        node.handle = [...element.labels]
          .map((label) => indices.get(label))
          .find((label) => this.nodes[label]?.visible);
        node.visible = node.handle !== undefined;
      }
    }
  }
}

own.snapshot = (wants) => {
  if (wants.roles && !('computedRole' in Element.prototype))
    throw 'this browser does not tell the roles of elements';
  const snapshot = new Snapshot(wants);
  if (document.documentElement)
    snapshot.addElement(document.documentElement, undefined, {
      ...outermost(),
      isDrawn: wants.isShown,
    });
  snapshot.link();
  own.elements = snapshot.sources;
  return snapshot.nodes;
};
