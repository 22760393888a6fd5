// Reads and handles one element of the last snapshot, by its index. It runs apart from the page's scripts.
(() => {
  const own = (globalThis.mdaccept ??= {});
  const tidy = (text) => (text ?? '').replace(/\s+/g, ' ').trim();
  const parent = (node) => node.assignedSlot ?? node.parentElement ?? node.getRootNode().host;
  const isField = (element) => element.matches('textarea, select, input:not([type=button], [type=submit], [type=reset], [type=image])');
  const CONTROLS = 'a[href], button, input, select, textarea, [role=button], [role=link], [role=checkbox]';

  function elementAt(index) {
    const element = own.elements[index];
    if (!element?.isConnected) throw 'it has just been replaced';
    return element;
  }

  function lineage(element) {
    const all = [];
    for (let at = element; at; at = parent(at)) all.push(at);
    return all;
  }

  // What the markup says. The browser's tree has the last word, but is silent on what is hidden or inert.
  function states(element) {
    const aria = (name) => ({ true: true, false: false })[element.getAttribute(`aria-${name}`)];
    const checked = element.matches('input:is([type=checkbox], [type=radio])') ? element.checked : aria('checked');
    const CURRENT = '[aria-current]:not([aria-current=false])';
    const current = element.getRootNode().querySelector(CURRENT) ? element.closest(CURRENT) !== null : undefined;
    const box = element.getBoundingClientRect();
    const ofFields = isField(element) && {
      invalid: element.matches(':user-invalid'),
      required: element.required,
      readOnly: element.readOnly === true,
    };
    return {
      enabled: !element.matches(':disabled') && !lineage(element).some((at) => at.matches('[aria-disabled=true], button:disabled')),
      checked,
      focused: element.getRootNode().activeElement === element && document.hasFocus(),
      selected: element.selected ?? aria('selected') ?? checked ?? aria('pressed') ?? current,
      expanded: element.localName === 'summary' ? element.parentElement.open : aria('expanded'),
      pressed: aria('pressed'),
      inView: lineage(element).every((at) => at === element || !clipsAway(at, box)) && box.bottom > 0 && box.right > 0 && box.top < innerHeight && box.left < innerWidth,
      ...ofFields,
    };
  }

  function clipsAway(holder, box) {
    if (holder.matches('html, body') || getComputedStyle(holder).overflow === 'visible') return false;
    const { top, bottom, left, right } = holder.getBoundingClientRect();
    return box.bottom <= top || box.top >= bottom || box.right <= left || box.left >= right;
  }

  // A style is read back as its author wrote it, if the browser makes the same of both: `red` is `rgb(255, 0, 0)`.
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
    if (kind === 'text') return element.matches('input, textarea') && isField(element) && element.type !== 'password' ? element.value : null;
    if (element.type === 'file') return [...element.files].map((file) => file.name).join(', ');
    if (isField(element) || element.matches('progress, meter')) return String(element.value);
    return element.getAttribute('aria-valuenow');
  }

  own.inspect = (index, property) => {
    const element = elementAt(index);
    return { states: states(element), reading: property && read(element, property), html: element.outerHTML.slice(0, 4000) };
  };

  function hitAt(x, y) {
    let hit = document.elementFromPoint(x, y);
    for (let inner; (inner = hit?.shadowRoot?.elementFromPoint(x, y)) && inner !== hit; ) hit = inner;
    return hit;
  }

  // Text in a slot is hit as its host, though it is drawn in the element.
  function reaches(hit, element) {
    const holdsText = element.getRootNode().host === hit && element.querySelector('slot') !== null;
    return holdsText || lineage(hit).some((at) => at === element || at.control === element);
  }

  // A floating label, a placeholder or a drawn checkbox lies over its control, and is no bigger.
  function isDecoration(hit, element) {
    const isOverlay = lineage(hit).some((at) => !lineage(element).includes(at) && getComputedStyle(at).position === 'fixed');
    return !isOverlay && hit.getBoundingClientRect().height <= 2 * Math.max(element.getBoundingClientRect().height, 24);
  }

  function covered(hit, element) {
    if (!hit) return 'it is outside the window';
    if (lineage(element).includes(hit)) return 'it takes no clicks';
    const cover = lineage(hit).find((at) => at.matches('dialog, [role$=dialog]') && !lineage(element).includes(at)) ?? hit;
    const attributes = ['id', 'class', 'role', 'aria-label'].filter((name) => cover.getAttribute(name));
    const tag = [cover.localName, ...attributes.map((name) => `${name}="${cover.getAttribute(name)}"`)].join(' ');
    return `it is covered by <${tag}> ${tidy(cover.innerText).split(' ').slice(0, 8).join(' ')}`.trim();
  }

  // The middle first. A place on another control inside it is the last choice.
  function freePlace(element, allowsDecoration) {
    const whole = [...element.getClientRects()].find(({ width, height }) => width && height) ?? contentBox(element);
    const [left, top] = [Math.max(whole.left, 0), Math.max(whole.top, 0)];
    const [width, height] = [Math.min(whole.right, innerWidth) - left, Math.min(whole.bottom, innerHeight) - top];
    const places = [[0.5, 0.5], [0.1, 0.5], [0.9, 0.5], [0.5, 0.15], [0.5, 0.85]].map(([across, down]) => {
      const [x, y] = [left + width * across, top + height * down];
      return { x, y, hit: width > 0 && height > 0 ? hitAt(x, y) : null };
    });
    const free = places.filter(({ hit }) => hit && reaches(hit, element));
    const isOwn = ({ hit }) => lineage(hit).every((at) => !at.matches(CONTROLS) || lineage(element).includes(at) || at === element.control);
    const [middle] = places;
    const place = free.find(isOwn) ?? free[0] ?? (allowsDecoration && middle.hit && isDecoration(middle.hit, element) ? middle : null);
    return place ?? { obstacle: covered(middle.hit, element) };
  }

  function contentBox(element) {
    const range = document.createRange();
    range.selectNodeContents(element);
    return range.getBoundingClientRect();
  }

  // The page may shift between the look and the click. A click that misses is swallowed, and tried again.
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
  for (const kind of ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click', 'dblclick', 'auxclick', 'contextmenu']) addEventListener(kind, guard, true);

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
    const place = [box.left + (frame.clientLeft + parseFloat(paddingLeft) + x) * scale, box.top + (frame.clientTop + parseFloat(paddingTop) + y) * scale];
    if (!hitAt(...place)) own.scrollTo(index);
    const hit = hitAt(...place);
    if (hit !== frame) throw covered(hit, frame);
    return place;
  };

  own.scrollTo = (index) => void elementAt(index).scrollIntoView({ block: 'center', inline: 'center', behavior: 'instant' });

  own.scroll = (index, reach) => {
    const scrolls = (element) => element.scrollHeight > element.clientHeight + 1 && /auto|scroll/.test(getComputedStyle(element).overflowY);
    const largest = (elements) => elements.filter(scrolls).sort((a, b) => b.clientHeight * b.clientWidth - a.clientHeight * a.clientWidth)[0];
    const all = own.elements.filter(Boolean);
    const page = document.scrollingElement;
    let scroller = page.scrollHeight > page.clientHeight ? page : largest(all);
    if (index !== null) {
      const element = elementAt(index);
      scroller = largest(all.filter((at) => lineage(at).includes(element))) ?? lineage(element).find(scrolls) ?? scroller;
    }
    const by = { Top: -scroller?.scrollHeight, Up: -scroller?.clientHeight, Down: scroller?.clientHeight, Bottom: scroller?.scrollHeight };
    scroller?.scrollBy({ top: by[reach], behavior: 'instant' });
  };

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
    const takesText = element.matches('input, textarea') && isField(element) && !element.matches('[type=checkbox], [type=radio]');
    if (element.readOnly || !(takesText || element.isContentEditable)) throw 'it cannot be edited';
  }

  // Makes a field ready for keys that replace what it holds, and says what is left to do.
  own.fill = (index, text, typesPasswords) => {
    const element = elementAt(index);
    requireEditable(element);
    if (element.type === 'password' && !typesPasswords) return 'refused';
    own.focus(index);
    if (['date', 'time', 'datetime-local', 'month', 'week', 'color', 'range'].includes(element.type)) {
      const before = element.value;
      element.value = text;
      if (element.value.toLowerCase() === text.toLowerCase().replace(' ', 't')) return announce(element), 'done';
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
    const option = options.find((option) => tidy(option.label) === wanted) ?? options.find((option) => option.value === wanted);
    if (!option) throw `it has no such option, only ${options.slice(0, 20).map((option) => `"${tidy(option.label)}"`).join(', ') || 'none'}`;
    if (option.matches(':disabled')) throw 'that option is disabled';
    element.selectedIndex = option.index;
    announce(element);
  };
})();
