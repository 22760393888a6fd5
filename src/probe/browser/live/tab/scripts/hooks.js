// Runs in every document, among its own scripts and before them. It keeps the page on its origin,
// and notes what the page still has to do. The tab's journal hears what it tells.
(() => {
  const KEY = Symbol.for('mdaccept');
  const { setTimeout: later, clearTimeout: cancel, setInterval: repeat } = window;
  const now = performance.now.bind(performance);
  const tell = console.debug;
  // What is further off than this is not waited for.
  const SOON = 3000;

  let lastChange = 0;
  const changes = new MutationObserver(() => (lastChange = now()));
  const observe = (root) =>
    changes.observe(root, {
      subtree: true,
      childList: true,
      attributes: true,
      characterData: true,
    });
  observe(document);

  // A closed shadow root shows like any other. So it is made open, and only the page is kept out.
  const closed = new WeakSet();
  const { attachShadow } = Element.prototype;
  const shadowRoot = Object.getOwnPropertyDescriptor(Element.prototype, 'shadowRoot');
  Element.prototype.attachShadow = function (options) {
    const isClosed = options?.mode === 'closed';
    const root = attachShadow.call(this, isClosed ? { ...options, mode: 'open' } : options);
    if (isClosed) closed.add(this);
    observe(root);
    return root;
  };
  Object.defineProperty(Element.prototype, 'shadowRoot', {
    ...shadowRoot,
    get() {
      return closed.has(this) ? null : shadowRoot.get.call(this);
    },
  });

  const timers = new Set();
  let depth = 0;
  window.setTimeout = (callback, delay, ...rest) => {
    if (typeof callback !== 'function') return later(callback, delay, ...rest);
    const own = depth + 1;
    const id = later(() => {
      timers.delete(id);
      depth = own;
      try {
        callback.apply(window, rest);
      } finally {
        depth = 0;
      }
    }, delay);
    // A timer that keeps setting itself is a clock, and never runs out.
    if (!(delay > SOON) && own < 4) timers.add(id);
    return id;
  };
  window.setInterval = (callback, delay, ...rest) => {
    const id = repeat(callback, delay, ...rest);
    if (!(delay > SOON)) (timers.add(id), later(() => timers.delete(id), delay));
    return id;
  };
  window.clearTimeout = (id) => (timers.delete(id), cancel(id));

  const endsSoon = (animation) =>
    animation.playState === 'running' && animation.effect?.getComputedTiming().endTime <= SOON;
  const activity = () => ({
    hasTimers: timers.size > 0 || document.getAnimations().some(endsSoon),
    quietFor: Math.floor(now() - lastChange),
  });

  // A tab may serve another file only if none of its pages could have stored anything.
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
      get() {
        return (touch(), get ? get.call(this) : value);
      },
      set(next) {
        (touch(),
          set
            ? set.call(this, next)
            : Object.defineProperty(this, name, {
                value: next,
                writable: true,
                configurable: true,
              }));
      },
    });
  }
  function retire() {
    stop();
    retired = true;
    window.fetch = navigator.sendBeacon = XMLHttpRequest.prototype.send = () => {};
    return true;
  }

  Object.defineProperty(window, KEY, { configurable: true, value: { activity, retire } });
  addEventListener('beforeunload', (event) => event.stopImmediatePropagation(), true);
  if (window !== top) return;

  const STORES = [
    [
      window,
      'localStorage sessionStorage indexedDB caches cookieStore name Worker SharedWorker open ' +
        'webkitRequestFileSystem',
    ],
    [Navigator.prototype, 'serviceWorker storage storageBuckets'],
    [Document.prototype, 'cookie'],
  ];
  for (const [owner, names] of STORES)
    for (const name of names.split(' ')) if (Object.hasOwn(owner, name)) watch(owner, name);

  window.navigation?.addEventListener('navigate', (event) => {
    const { origin, protocol } = new URL(event.destination.url);
    if (origin === location.origin || (protocol === 'data:' && event.downloadRequest !== null))
      return;
    tell('mdaccept: refused', origin === 'null' ? protocol : origin);
    event.preventDefault();
  });
})();
