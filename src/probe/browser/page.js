// Runs in every document before its own scripts. It finds elements and reports on them; it judges nothing.
(() => {
  const { setTimeout: later, clearTimeout: cancel, fetch: realFetch } = window;
  const stringify = JSON.stringify;
  const now = performance.now.bind(performance);
  const pause = (ms) => new Promise((done) => later(done, ms));
  const tidy = (text) => (text ?? '').replace(/\s+/g, ' ').trim();

  // A dialog would stop the page until somebody answered it. What an alert says counts as shown, and a question that
  // no step answers fails the check, since what it guards has not happened.
  const alerts = [];
  let answer = null;
  let unanswered = null;
  function ask(question) {
    const given = answer;
    if (given === null) unanswered = String(question);
    answer = null;
    return given === true;
  }
  Object.assign(window, { alert: (text) => void alerts.push(text), confirm: ask, prompt: (question, offer = '') => (ask(question) ? offer : null) });
  addEventListener('beforeunload', (event) => event.stopImmediatePropagation(), true);
  if (window !== top) return;

  // A tab may serve another file only if none of its pages could have stored anything. console.rs hears of any that could.
  const tell = console.debug;
  let touched = false;
  let retired = false;
  function touch() {
    if (retired) throw new Error('this page is closed');
    if (!touched) tell('mdaccept: storage');
    touched = true;
  }
  function watch(owner, name) {
    const { get, set, value } = Object.getOwnPropertyDescriptor(owner, name);
    Object.defineProperty(owner, name, {
      configurable: true,
      get() { return touch(), get ? get.call(this) : value; },
      set(next) { touch(), set ? set.call(this, next) : Object.defineProperty(this, name, { value: next, writable: true, configurable: true }); },
    });
  }
  const STORES = [
    [window, 'localStorage sessionStorage indexedDB caches cookieStore name Worker SharedWorker open webkitRequestFileSystem'],
    [Navigator.prototype, 'serviceWorker storage storageBuckets'],
    [Document.prototype, 'cookie'],
  ];
  for (const [owner, names] of STORES) for (const name of names.split(' ')) if (Object.hasOwn(owner, name)) watch(owner, name);
  function retire() {
    stop();
    retired = true;
    window.fetch = navigator.sendBeacon = XMLHttpRequest.prototype.send = () => {};
  }

  let leavingSince = null;
  let refused = null;
  window.navigation?.addEventListener('navigate', (event) => {
    const { origin } = new URL(event.destination.url);
    if (origin !== location.origin) {
      refused = origin;
      event.preventDefault();
    } else if (!event.destination.sameDocument && event.downloadRequest === null) leavingSince = now();
  });
  for (const kind of ['navigatesuccess', 'navigateerror']) window.navigation?.addEventListener(kind, () => (leavingSince = null));

  // What is still to come: absence means little before it has.
  const timers = new Set();
  let requests = 0;
  let depth = 0;
  let lastChange = 0;
  window.setTimeout = (callback, delay, ...rest) => {
    if (typeof callback !== 'function') return later(callback, delay, ...rest);
    const own = depth + 1;
    const id = later(() => {
      timers.delete(id);
      depth = own;
      try { callback.apply(window, rest); } finally { depth = 0; }
    }, delay);
    // A timer that keeps setting itself is a clock, and never runs out.
    if (!(delay > 3000) && own < 4) timers.add(id);
    return id;
  };
  const repeat = window.setInterval;
  window.setInterval = (callback, delay, ...rest) => {
    const id = repeat(callback, delay, ...rest);
    if (!(delay > 3000)) timers.add(id), later(() => timers.delete(id), delay);
    return id;
  };
  window.clearTimeout = (id) => (timers.delete(id), cancel(id));
  let lastEnd = -Infinity;
  const ended = () => (requests--, (lastChange = lastEnd = now()));
  window.fetch = (...request) => (requests++, realFetch(...request).finally(ended));
  const realSend = XMLHttpRequest.prototype.send;
  XMLHttpRequest.prototype.send = function (body) {
    realSend.call(this, body);
    if (this.readyState === XMLHttpRequest.DONE) return;
    requests++;
    this.addEventListener('loadend', ended, { once: true });
  };
  new MutationObserver(() => (lastChange = now())).observe(document, { subtree: true, childList: true, attributes: true, characterData: true });

  async function loaded() {
    while (document.readyState !== 'complete' || (leavingSince !== null && now() - leavingSince < 20000)) await pause(5);
    if (unanswered !== null) throw `no step accepts or dismisses the dialog "${unanswered}"`;
    if (refused) throw `the page tried to leave for another origin, ${refused}`;
  }

  async function settled(limit) {
    const start = now();
    const changing = () => now() - Math.max(lastChange, start) < 100 && now() - start < 1000;
    while (now() - start < limit && (timers.size || requests || changing())) await pause(10);
    if (requests && now() - lastEnd >= limit) throw 'a request of the page is still unanswered, so absence proves nothing';
  }

  const parent = (node) => node.assignedSlot ?? node.parentElement ?? node.getRootNode().host ?? node.ownerDocument.defaultView?.frameElement;
  const style = (element) => element.ownerDocument.defaultView.getComputedStyle(element);
  const inner = (element) => element.shadowRoot ?? (element.localName === 'iframe' ? element.contentDocument : null);
  const roots = (root = document) => [root, ...[...root.querySelectorAll('*')].map(inner).filter(Boolean).flatMap((found) => roots(found))];
  const select = (selector) => roots().flatMap((root) => [...root.querySelectorAll(selector)]);

  const hasArea = (box) => box.width > 0 && box.height > 0 && box.right + scrollX > 0 && box.bottom + scrollY > 0;
  function isHiddenByStyle(element) {
    if (style(element).visibility !== 'visible') return true;
    for (let at = element; at; at = parent(at)) {
      const { display, opacity, overflow, position, clipPath } = style(at);
      if (display === 'contents') continue;
      if (opacity === '0' || !at.checkVisibility()) return true;
      const box = at.getBoundingClientRect();
      if (/^inset\((50|100)%\)$/.test(clipPath)) return true;
      if (position === 'fixed' && (box.left >= (visualViewport?.width ?? innerWidth) || box.top >= (visualViewport?.height ?? innerHeight))) return true;
      if (overflow === 'visible' || ['html', 'body'].includes(at.localName)) continue;
      const own = element.getBoundingClientRect();
      const isCutOff = ['hidden', 'clip'].includes(overflow) && style(element).position === 'static' && (own.top >= box.bottom || own.left >= box.right);
      if (isCutOff || Math.min(box.width, box.height) <= 1) return true;
    }
    return false;
  }
  function isVisible(element) {
    if (element.localName === 'option') return isVisible(element.closest('select') ?? element.parentElement);
    if (element.localName === 'img' && !element.naturalWidth && !element.currentSrc.includes('svg') && element.loading !== 'lazy') return false;
    const shows = hasArea(element.getBoundingClientRect()) || [...element.children].some(isVisible) || visibleText(element) !== '';
    return shows && !isHiddenByStyle(element);
  }

  function pieces(node) {
    if (node.nodeType === Node.TEXT_NODE) {
      if (!node.data.trim()) return ' ';
      const range = node.ownerDocument.createRange();
      range.selectNode(node);
      const holder = parent(node);
      const folded = holder.localName === 'details' && !holder.open;
      const { color, backgroundClip } = style(holder);
      const isClear = color === 'rgba(0, 0, 0, 0)' && backgroundClip !== 'text';
      return hasArea(range.getBoundingClientRect()) && !folded && !isClear && !isHiddenByStyle(holder) ? node.data : '';
    }
    if (node.nodeType !== Node.ELEMENT_NODE) return [...node.childNodes].map(pieces).join('');
    const { display } = style(node);
    if (display === 'none') return '';
    const showsValue = node.matches('input[type=submit], input[type=button], input[type=reset], select');
    if (showsValue) return isHiddenByStyle(node) ? '' : ` ${node.selectedOptions?.[0]?.text ?? node.value} `;
    const slotted = node.assignedNodes?.() ?? [];
    const text = [...(slotted.length ? slotted : (inner(node) ?? node).childNodes)].map(pieces).join('');
    return ['inline', 'contents'].includes(display) && node.localName !== 'br' ? text : ` ${text} `;
  }
  const visibleText = (element) => tidy(pieces(element));

  const ROLES = {
    button: 'button, input[type=button], input[type=submit], input[type=reset], input[type=image]',
    link: 'a[href]',
    heading: 'h1, h2, h3, h4, h5, h6',
    checkbox: 'input[type=checkbox]',
    radio: 'input[type=radio]',
    dialog: 'dialog',
    img: 'img',
    option: 'option',
    listitem: 'li',
    combobox: 'select, input[list]',
    textarea: 'textarea',
    textbox: 'textarea, [contenteditable], input:not([type]), input:is([type=text], [type=email], [type=password], [type=search], [type=tel], [type=url], [type=number])',
  };
  const CONTROLS = 'input, textarea, select, [contenteditable], [role=textbox], [role=combobox], [role=checkbox], [role=switch]';
  const labelText = (label) => [...label.childNodes].filter((node) => !node.matches?.(CONTROLS)).map((node) => node.textContent).join('');
  function names(element) {
    const byId = (element.getAttribute('aria-labelledby') ?? '').split(' ').map((id) => element.getRootNode().getElementById(id)?.textContent);
    const attributes = ['aria-label', 'placeholder', 'alt', 'title'].map((name) => element.getAttribute(name));
    const own = element.matches(ROLES.button) && element.localName === 'input' ? element.value : element.matches('select, textarea') ? '' : element.textContent;
    return [byId.join(' '), ...[...(element.labels ?? [])].map(labelText), ...attributes, own, element.innerText];
  }
  const plain = (name) => tidy(name).replace(/[\s:*]+$/, '').toLowerCase();
  // What must be absent is matched by part of its name too.
  const isNamed = (name, loose) => (element) => names(element).some((own) => (loose ? ` ${plain(own)} `.includes(` ${plain(name)} `) : plain(own) === plain(name)));

  function withText(words) {
    const pattern = new RegExp(`(?<![\\p{L}\\p{N}])${tidy(words).replace(/[.*+?^${}()|[\]\\]/g, '\\$&')}(?![\\p{L}\\p{N}])`, 'u');
    const source = (node) => {
      if (node.nodeType === Node.TEXT_NODE) return node.data;
      if (!node.matches || node.matches('script, style, noscript, template, head')) return '';
      return node.matches(ROLES.button) && node.localName === 'input' ? node.value : [...node.childNodes].map(source).join('');
    };
    const candidates = select('*').filter((element) => !element.closest('head') && tidy(source(element)).includes(tidy(words)));
    // A hidden child must not lend its words to a parent that shows.
    const holders = new Set(candidates.filter((element) => pattern.test(isVisible(element) ? visibleText(element) : tidy(source(element)))));
    return [...holders].filter((element) => ![...element.children].some((child) => holders.has(child)));
  }

  function find({ by, value }, loose) {
    if (by === 'css') return select(value);
    if (by === 'testId') return select('[data-testid], [data-test-id]').filter(({ dataset }) => (dataset.testid ?? dataset.testId) === value);
    if (by === 'label') return select(CONTROLS).filter(isNamed(value, loose));
    if (by === 'text') return withText(value);
    const [role, name] = value;
    const native = role in ROLES ? `, :is(${ROLES[role]}):not([role])` : '';
    const found = select(role === 'field' ? CONTROLS : `[role=${role}]${native}`);
    if (by === 'roleAndCss') return select(name).filter((element) => found.includes(element));
    return name ? found.filter(isNamed(name, loose)) : found;
  }

  const isEnabled = (element) => !element.matches(':disabled') && !element.closest('[aria-disabled=true], button:disabled');
  const isChecked = (element) =>
    element.matches('input[type=checkbox], input[type=radio]') ? element.checked : ({ true: true, false: false })[element.getAttribute('aria-checked')];

  // A style is read back as its author wrote it, if the browser makes the same of both: `red` is `rgb(255, 0, 0)`.
  function computed(element, [name, written]) {
    const actual = style(element).getPropertyValue(name);
    if (!written || !CSS.supports(name, written)) return actual || null;
    const sample = document.createElement('mdaccept-sample');
    sample.style.cssText = 'display: none; border-style: solid; transition: none';
    sample.style.setProperty(name, written, 'important');
    (element.parentElement ?? element).append(sample);
    const meant = name === 'display' ? written : style(sample).getPropertyValue(name);
    sample.remove();
    return meant === actual ? written : actual;
  }

  function read(element, { kind, name }) {
    if (kind === 'attribute') return element.getAttribute(name);
    if (kind === 'style') return computed(element, name);
    const isField = element.matches(kind === 'value' ? 'input, textarea, select' : 'input, textarea') && !element.matches(ROLES.button);
    if (isField) return kind === 'value' || (isVisible(element) && element.type !== 'password') ? element.value : '';
    // Something that holds only a picture is not empty.
    return visibleText(element) || (kind === 'value' ? tidy(element.firstElementChild?.outerHTML) : '');
  }

  const describe = (element, property) => ({
    visible: isVisible(element),
    enabled: isEnabled(element),
    checked: isChecked(element),
    reading: property ? read(element, property) : null,
    html: element.outerHTML.slice(0, 4000),
  });
  const pageText = () => tidy([document.body ? visibleText(document.body) : '', ...alerts].join(' '));

  let lastLook = null;
  async function look({ queries, change, settle }) {
    if (settle) await settled(settle);
    for (const start = now(); ; await pause(25)) {
      await loaded();
      const elements = queries.map((query) => (query ? find(query.locator, query.loose).map((element) => describe(element, query.property)) : []));
      const view = { title: document.title, address: location.href, status: status(), text: pageText(), elements };
      const seen = stringify(view);
      if (seen !== lastLook || now() - start >= change) return (lastLook = seen), view;
    }
  }
  const status = () => performance.getEntriesByType('navigation')[0]?.responseStatus ?? 0;

  // The place to click, once the element has stopped moving and nothing covers it.
  async function point(element) {
    element.scrollIntoView({ block: 'center', inline: 'center', behavior: 'instant' });
    const box = element.getClientRects()[0] ?? element.getBoundingClientRect();
    await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
    const after = element.getClientRects()[0] ?? element.getBoundingClientRect();
    if (box.x !== after.x || box.y !== after.y) throw 'it keeps moving';
    let [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
    let hit = element.getRootNode().elementFromPoint(x, y);
    while (hit && hit !== element && hit.control !== element) hit = parent(hit);
    if (!hit) throw 'another element covers it';
    for (let frame = element.ownerDocument.defaultView.frameElement; frame; frame = frame.ownerDocument.defaultView.frameElement) {
      const outer = frame.getBoundingClientRect();
      [x, y] = [x + outer.x + frame.clientLeft, y + outer.y + frame.clientTop];
    }
    aim(element);
    return { x, y };
  }

  // The page may shift between the look and the click. A click that misses is swallowed, and tried again.
  let aimed = null;
  const POINTER = ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click'];
  function guard(event) {
    if (!aimed || !event.isTrusted) return;
    aimed.missed ||= aimed.element.isConnected && !event.composedPath().some((node) => node === aimed.element || node.control === aimed.element);
    if (aimed.missed) event.preventDefault(), event.stopImmediatePropagation();
    else if (event.type === 'click') aimed = null;
  }
  function aim(element) {
    aimed = { element, missed: false };
    for (const kind of POINTER) element.ownerDocument.defaultView.addEventListener(kind, guard, true);
  }
  function missed() {
    const result = { missed: aimed?.missed === true };
    aimed = null;
    return result;
  }

  function setValue(element, value) {
    element.value = value;
    for (const kind of ['input', 'change']) element.dispatchEvent(new Event(kind, { bubbles: true }));
    return { done: true };
  }

  // A styled checkbox is often hidden behind its label.
  const handle = (element) => (isVisible(element) ? element : [...(element.labels ?? [])].find((label) => isChecked(element) !== undefined && isVisible(label)));
  // An obstacle is a string, or like this one has a kind for the caller to branch on.
  const CREDENTIALS = { kind: 'credentials', toString: () => 'credentials are never entered here' };

  const ACTIONS = {
    click: (element) => point(handle(element)),
    focus: (element) => (element.focus(), {}),
    tick(element, on) {
      if (isChecked(element) === undefined) throw 'it is no checkbox';
      return isChecked(element) === on ? { done: true } : point(handle(element));
    },
    select(element, wanted) {
      const option = [...(element.options ?? [])].find((option) => !option.disabled && (tidy(option.text) === wanted || option.value === wanted));
      if (!option) throw 'it has no such option';
      return setValue(element, option.value);
    },
    fill(element, text, passwords) {
      if (element.readOnly || !(element.isContentEditable || element.matches('input, textarea'))) throw 'it cannot be edited';
      if (element.type === 'password' && !passwords) throw CREDENTIALS;
      element.focus();
      if (['date', 'time', 'datetime-local', 'month', 'week', 'color', 'range'].includes(element.type)) return setValue(element, text);
      if (element.select) element.select();
      else getSelection().selectAllChildren(element);
      return {};
    },
  };

  function attempt({ action, locator, value, passwords }) {
    const all = find(locator);
    if (action === 'ticked') {
      if (all.some((element) => handle(element) && isChecked(element) !== value)) throw 'the click did not change it';
      return {};
    }
    const usable = all.filter(handle);
    const exact = usable.filter((element) => locator.by === 'text' && visibleText(element) === tidy(locator.value));
    const [element, ...others] = exact.length ? exact : usable;
    if (!element) throw all.length ? 'it is not visible' : 'no element matches';
    if (others.length) throw `${others.length + 1} elements match`;
    if (!isEnabled(element)) throw 'it is disabled';
    return ACTIONS[action](element, value, passwords);
  }

  async function prepare(request) {
    for (const start = now(); ; await pause(25)) {
      await loaded();
      if (location.hostname !== request.host) return {};
      if (status() >= 400) throw `the page has HTTP status ${status()}`;
      try {
        return await attempt(request);
      } catch (obstacle) {
        const isObstacle = typeof obstacle === 'string' || obstacle === CREDENTIALS;
        if (!isObstacle || now() - start >= request.patience) throw obstacle;
      }
    }
  }

  const FUNCTIONS = {
    look,
    prepare,
    retire,
    answer: (given) => loaded().then(() => void (answer = given)),
    missed,
    loaded,
    reload: () => loaded().then(() => ((leavingSince = now()), later(() => location.reload()))),
    words: () => ({ text: [pageText(), ...select('input:not([type=password]), textarea').map((field) => field.value)].join('\n') }),
  };
  const wellFormed = (_, value) => (typeof value === 'string' ? value.toWellFormed() : value);
  Object.defineProperty(window, Symbol.for('mdaccept'), {
    async value(name, request) {
      const reply = await Promise.resolve(request).then(FUNCTIONS[name]).catch((error) => ({ error: String(error), kind: error?.kind, text: pageText() }));
      return stringify({ ...reply, address: location.href }, wellFormed);
    },
  });
})();
