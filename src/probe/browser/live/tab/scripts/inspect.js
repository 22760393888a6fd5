// Reads one element's state, value, attributes and style.

// What the markup says. The browser's tree has the last word, but is silent on what is hidden or
// inert.
function states(element) {
  const aria = (name) => ({ true: true, false: false })[element.getAttribute(`aria-${name}`)];
  const checked = element.matches('input:is([type=checkbox], [type=radio])')
    ? element.checked
    : aria('checked');
  const CURRENT = '[aria-current]:not([aria-current=false])';
  const current = element.getRootNode().querySelector(CURRENT)
    ? element.closest(CURRENT) !== null
    : undefined;
  const box = element.getBoundingClientRect();
  const ofFields = isField(element) && {
    invalid: element.matches(':user-invalid'),
    required: element.required,
    readOnly: element.readOnly === true,
  };
  return {
    enabled:
      !element.matches(':disabled') &&
      !lineage(element).some((at) => at.matches('[aria-disabled=true], button:disabled')),
    checked,
    focused: element.getRootNode().activeElement === element && document.hasFocus(),
    selected: element.selected ?? aria('selected') ?? checked ?? aria('pressed') ?? current,
    expanded: element.localName === 'summary' ? element.parentElement.open : aria('expanded'),
    pressed: aria('pressed'),
    inView:
      lineage(element).every((at) => at === element || !clipsAway(at, box)) &&
      box.bottom > 0 &&
      box.right > 0 &&
      box.top < innerHeight &&
      box.left < innerWidth,
    ...ofFields,
  };
}

function clipsAway(holder, box) {
  if (holder.matches('html, body') || getComputedStyle(holder).overflow === 'visible') return false;
  const { top, bottom, left, right } = holder.getBoundingClientRect();
  return box.bottom <= top || box.top >= bottom || box.right <= left || box.left >= right;
}

// A style is read back as its author wrote it, if the browser makes the same of both: `red` is
// `rgb(255, 0, 0)`.
function computed(element, [name, written]) {
  const actual = getComputedStyle(element).getPropertyValue(name);
  if (!written || !CSS.supports(name, written)) return actual || null;
  const sample = document.createElement('mdaccept-sample');
  sample.style.cssText = 'display: none; border-style: solid; transition: none';
  sample.style.setProperty(name, written, 'important');
  (element.parentElement ?? element).append(sample);
  const meant = name === 'display' ? written : getComputedStyle(sample).getPropertyValue(name);
  sample.remove();
  return meant === actual ? written : actual;
}

// Null where the tree's text is the answer.
function read(element, { kind, name }) {
  if (kind === 'attribute') return element.getAttribute(name);
  if (kind === 'style') return computed(element, name);
  if (kind === 'text')
    return element.matches('input, textarea') && isField(element) && element.type !== 'password'
      ? element.value
      : null;
  if (element.type === 'file') return [...element.files].map((file) => file.name).join(', ');
  if (isField(element) || element.matches('progress, meter')) return String(element.value);
  return element.getAttribute('aria-valuenow');
}

own.inspect = (index, property) => {
  const element = elementAt(index);
  return {
    states: states(element),
    reading: property && read(element, property),
    html: element.outerHTML.slice(0, 4000),
  };
};
