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

// Makes a field ready for keys that replace what it holds, and says what is left to do.
own.fill = (index, text, typesPasswords) => {
  const element = elementAt(index);
  requireEditable(element);
  if (element.type === 'password' && !typesPasswords) return 'refused';
  own.focus(index);
  if (
    ['date', 'time', 'datetime-local', 'month', 'week', 'color', 'range'].includes(element.type)
  ) {
    const before = element.value;
    element.value = text;
    if (element.value.toLowerCase() === text.toLowerCase().replace(' ', 't'))
      return (announce(element), 'done');
    element.value = before;
    throw `it is a ${element.type} input, and takes no such value`;
  }
  if (element.select) element.select();
  else getSelection().selectAllChildren(element);
  return 'keys';
};

// The same for whatever has the focus. Null if that is not in this document.
own.typeHere = (typesPasswords) => {
  let element = document.activeElement;
  while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  if (!document.hasFocus() || !element || element.contentWindow) return null;
  if (element === document.body && !element.isContentEditable) throw 'no field has the focus';
  requireEditable(element);
  return element.type === 'password' && !typesPasswords ? 'refused' : 'keys';
};

own.select = (index, wanted) => {
  const element = elementAt(index);
  const options = [...element.options].filter((option) => !option.hidden);
  const option =
    options.find((option) => tidy(option.label) === wanted) ??
    options.find((option) => option.value === wanted);
  if (!option)
    throw `it has no such option, only ${
      options
        .slice(0, 20)
        .map((option) => `"${tidy(option.label)}"`)
        .join(', ') || 'none'
    }`;
  if (option.matches(':disabled')) throw 'that option is disabled';
  element.selectedIndex = option.index;
  announce(element);
};
