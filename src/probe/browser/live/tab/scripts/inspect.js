// Reads one element's state, value, attributes and style.

// What the markup says. The browser's tree has the last word, but is silent on what is hidden or
// inert.
function states(element) {
  const aria = (name) => ({ true: true, false: false })[element.getAttribute(`aria-${name}`)];
  const isToggle = element.matches('input:is([type=checkbox], [type=radio])');
  const checked = isToggle ? element.checked : aria('checked');
  const ofFields = isField(element) && {
    invalid: isInvalid(element),
    required: element.required,
    readOnly: element.readOnly === true,
  };
  return {
    enabled: isEnabled(element),
    checked,
    mixed: checked === undefined ? undefined : element.indeterminate === true,
    focused: element.getRootNode().activeElement === element && document.hasFocus(),
    selected:
      element.selected ?? aria('selected') ?? checked ?? aria('pressed') ?? isCurrent(element),
    expanded: element.localName === 'summary' ? element.parentElement.open : aria('expanded'),
    pressed: aria('pressed'),
    inView: isInView(element),
    ...ofFields,
  };
}

// These give undefined where only a class, or nothing at all, tells.
function isEnabled(element) {
  const disables = (at) => at.matches('[aria-disabled=true], button:disabled');
  if (element.matches(':disabled') || lineage(element).some(disables)) return false;
  return element.matches('.disabled, .disabled > *, .is-disabled') ? undefined : true;
}

function isInvalid(field) {
  if (field.matches(':user-invalid')) return true;
  return field.matches(':invalid, .is-invalid, .invalid, .error') ? undefined : false;
}

function isCurrent(element) {
  const CURRENT = '[aria-current]:not([aria-current=false])';
  if (element.closest(CURRENT)) return true;
  const peers = element.closest('nav, ul, ol, [role=navigation]') ?? element.parentElement;
  return peers?.querySelector(CURRENT) ? false : undefined;
}

function isInView(element) {
  const box = element.getBoundingClientRect();
  const isClipped = lineage(element).some((at) => at !== element && clipsAway(at, box));
  return hasArea(overlap(box, viewport())) && !isClipped;
}

function clipsAway(holder, box) {
  if (holder.matches('html, body') || getComputedStyle(holder).overflow === 'visible') return false;
  return !hasArea(overlap(box, holder.getBoundingClientRect()));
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
  if (element.matches('input[role=combobox]')) return element.value || chosen(element);
  if (kind === 'text') {
    const showsValue = element.matches('input, textarea') && isField(element);
    return showsValue && element.type !== 'password' ? element.value : null;
  }
  if (element.type === 'file') return [...element.files].map((file) => file.name).join(', ');
  if (element.matches('select[multiple]')) {
    return [...element.selectedOptions].map((option) => option.label).join(', ');
  }
  if (isField(element) || element.matches('progress, meter')) return String(element.value);
  return element.getAttribute('aria-valuenow');
}

// A combobox may keep its input for searching, and draw what has been chosen before or under it.
function chosen(input) {
  const { top, bottom, left } = input.getBoundingClientRect();
  const about = [input, ...labelsOf(input), ...(input.ariaDescribedByElements ?? [])];
  const isChoice = (part) => {
    const box = part.getBoundingClientRect();
    const isBeside = box.top < bottom && box.bottom > top && box.left <= left + 4;
    const isOther =
      part.matches('label, button, fieldset') || about.some((other) => part.contains(other));
    return isBeside && !isOther && part.checkVisibility();
  };
  const around = lineage(input)
    .slice(1, 3)
    .filter((at) => at !== document.body);
  const parts = around.flatMap((at) => [...at.children]).filter(isChoice);
  return tidy(
    parts
      .map((part) => tidy(part.innerText))
      .filter(Boolean)
      .join(', '),
  );
}

own.inspect = (index, property) => {
  const element = elementAt(index);
  return {
    states: states(element),
    reading: property && read(element, property),
    isSecret: element.type === 'password',
    html: element.outerHTML.slice(0, 4000),
  };
};
