// What an element is and what it is called, by the browser's accessibility tree.

// These have no name, or one that is only their text.
const UNNAMED = setOf('generic none row cell gridcell listitem paragraph');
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
// How a class or an ID says what an element is meant to be: `confirm-modal`, `modal-content`.
const STYLES =
  'modal dialog popup alert error toast snackbar notification ' +
  'tooltip menu spinner loader sidebar card';
const PARTS = 'root content box container danger error warning border';
const anyOf = (words) => words.replaceAll(' ', '|');
const STYLED_AS = new RegExp(
  `(${anyOf(STYLES)})(?:[-_]+(?:${anyOf(PARTS)})(?:__\\w+)?)?(?: |$)`,
  'i',
);

function roleOf(element) {
  if (element.matches('input[type=file]')) return 'file';
  if (element.localName === 'option' && getComputedStyle(element).display === 'none') return '';
  const role = element.computedRole ?? '';
  if (!['', 'generic', 'none'].includes(role)) return role;
  if (element.isContentEditable && !element.parentElement?.isContentEditable) return 'textbox';
  if (element.matches('[role=none], [role=presentation], [type=hidden]')) return '';
  return element.role?.split(' ')[0] ?? ROLES[element.localName] ?? '';
}

const labelsOf = (element) => [...(element.ariaLabelledByElements ?? element.labels ?? [])];

// The browser gives no name to what is hidden or behind a dialog, and may add a control's value to
// its name. A person still reads the label.
function namesOf(element, role) {
  const isNamed = role && role !== 'file' && !UNNAMED.has(role);
  const computed = isNamed ? element.computedName : '';
  const attributes = ['aria-label', 'placeholder', 'title', 'alt'].map((name) =>
    element.getAttribute(name),
  );
  const labels = labelsOf(element);
  const others = labels.filter((label) => label !== element);
  const read =
    !computed || others.length < labels.length ? others.map((label) => label.textContent) : [];
  return [...new Set([computed, ...attributes, ...read].filter((name) => name?.trim()))];
}

// The fields of a node that a locator may need. One that does not apply is left out.
function meaning(element, style) {
  const role = roleOf(element);
  const names = namesOf(element, role);
  const styledAs = STYLED_AS.exec(`${element.getAttribute('class')} ${element.getAttribute('id')}`);
  const fields = {
    role,
    names: names.length && names,
    styledAs: styledAs?.[1].toLowerCase(),
    pointer: style?.cursor === 'pointer',
    level: role === 'heading' && (parseInt(element.ariaLevel ?? element.localName[1]) || 2),
    modal: role.endsWith('dialog') && element.matches(':modal, [aria-modal=true]'),
    popup: role === 'button' && ['listbox', 'menu', 'true'].includes(element.ariaHasPopup),
    prompt: element.localName === 'option' && element.value === '' && element.index === 0,
    span: (element.colSpan > 1 || element.rowSpan > 1) && [element.colSpan, element.rowSpan],
    rowCount: parseInt(element.ariaRowCount),
  };
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value));
}

function listOf(combobox) {
  const owned = combobox.getRootNode().getElementById(combobox.getAttribute('aria-owns'));
  return combobox.list ?? combobox.ariaControlsElements?.[0] ?? owned;
}
