// Gives fields the focus, and the values that no keys can.

own.focus = (index) => {
  const element = elementAt(index);
  element.focus();
  const { activeElement } = element.getRootNode();
  // A control may hand the focus on to a part of itself.
  if (!activeElement || !element.contains(activeElement)) throw 'it cannot take the focus';
};

function announce(element) {
  element.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  element.dispatchEvent(new Event('change', { bubbles: true }));
}

function requireEditable(element) {
  if (element.type === 'file') throw 'it takes a file, so write "Upload `path` to" it';
  const takesText =
    element.matches('input, textarea') &&
    isField(element) &&
    !element.matches('[type=checkbox], [type=radio]');
  if (element.readOnly || !(takesText || element.isContentEditable)) throw 'it cannot be edited';
}

// The field that is being typed into, and whether it has been seen to change.
let entry = null;
const contentOf = (element) => element.value ?? element.textContent;
own.hasChanged = () => {
  if (!entry) return true;
  entry.hasChanged ||= !entry.element.isConnected || contentOf(entry.element) !== entry.before;
  return entry.hasChanged;
};

function beginEntry(element, typesPasswords) {
  requireEditable(element);
  entry = { element, before: contentOf(element), hasChanged: false };
  return element.type === 'password' && !typesPasswords ? 'refused' : 'keys';
}

const KEYLESS = setOf('date time datetime-local month week color range');

// Makes a field ready for keys that replace what it holds, and says what is left to do.
own.fill = (index, text, typesPasswords) => {
  const named = elementAt(index);
  // A field may be read-only until it has the focus, or hand that on to one in an overlay.
  if (!named.readOnly) requireEditable(named);
  const before = focused();
  named.focus();
  const element = focused();
  if (!element || isNowhere(element) || (element === before && !named.contains(element))) {
    throw 'it cannot take the focus';
  }
  if (beginEntry(element, typesPasswords) === 'refused') return 'refused';
  if (KEYLESS.has(element.type)) return assign(element, text);
  if (element.select) element.select();
  else getSelection().selectAllChildren(element);
  // It has nothing to change if it is to get what it has.
  entry.hasChanged = entry.before === text;
  return 'keys';
};

function assign(element, text) {
  element.value = text;
  if (element.value.toLowerCase() !== text.toLowerCase().replace(' ', 't')) {
    element.value = entry.before;
    throw `it is a ${element.type} input, and takes no such value`;
  }
  const given = element.value;
  announce(element);
  if (given !== entry.before && element.value === entry.before) throw 'it takes its old value back';
  return 'done';
}

// Null if the focus is in another document.
function focused() {
  let element = document.activeElement;
  while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  return document.hasFocus() && !element?.contentWindow ? element : null;
}

const isNowhere = (element) => element === document.body && !element.isContentEditable;
own.hasLostFocus = () => focused() !== null && isNowhere(focused());

// As `fill`, for whatever has the focus. Null if that is not in this document.
own.typeHere = (typesPasswords) => {
  const element = focused();
  if (!element) return null;
  if (isNowhere(element)) throw 'no field has the focus';
  const { obstacle } = isInView(element) ? freePlace(element, true) : {};
  if (obstacle) throw obstacle;
  return beginEntry(element, typesPasswords);
};

// For a `select`, or an input with a `datalist`.
own.select = (index, wanted) => {
  const element = elementAt(index);
  const options = [...(element.list ?? element).options].filter((option) => !option.hidden);
  const name = (option) => tidy(option.label || option.value);
  const option =
    options.find((option) => name(option) === wanted) ??
    options.find((option) => option.value === wanted) ??
    options.find((option) => name(option).toLowerCase() === wanted.toLowerCase());
  if (!option) {
    const names = options.slice(0, 20).map((option) => `"${name(option)}"`);
    throw `it has no such option, only ${names.join(', ') || 'none'}`;
  }
  if (option.matches(':disabled')) throw 'that option is disabled';
  element.focus();
  if (element.list) element.value = option.value;
  else if (option.selected) return;
  else option.selected = true;
  announce(element);
};

own.takesFiles = (index, count) => {
  if (count > 1 && !elementAt(index).multiple) throw 'it takes only one file';
};
