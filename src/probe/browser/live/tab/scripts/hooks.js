// Runs in every document, among its own scripts and before them. It keeps the page on its origin,
// and notes what the page still has to do. The tab's journal hears what it tells.
(() => {
  const KEY = Symbol.for('mdaccept');
  const { setTimeout: later, clearTimeout: cancel, setInterval: repeat } = window;
  const now = performance.now.bind(performance);
  const tell = console.debug;
  // What is further off than this is not waited for.
  const SOON = 3000;
  // What is no further off than this, such as a debounce, is waited for between steps too.
  const AT_ONCE = 500;
  // The round in which a timer that sets itself turns out to be a clock.
  const CLOCK = 4;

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

  // A timer that keeps setting itself is a clock, and never runs out. But one that was started
  // after a step may be counting down to what that step brings about.
  const timers = new Map();
  let running = null;
  let hasInput = false;
  for (const kind of ['pointerdown', 'keydown']) {
    addEventListener(kind, () => (hasInput = true), true);
  }

  function start(schedule, callback, delay, rest) {
    if (typeof callback !== 'function') return schedule(callback, delay, ...rest);
    const timer = {
      delay: Number(delay) || 0,
      round: (running?.round ?? 0) + 1,
      isPrompted: running?.isPrompted ?? hasInput,
    };
    const id = schedule(() => {
      if (schedule === later) timers.delete(id);
      else timer.round = CLOCK;
      running = timer;
      try {
        callback.apply(window, rest);
      } finally {
        running = null;
      }
    }, delay);
    if (timer.delay <= SOON) timers.set(id, timer);
    return id;
  }
  window.setTimeout = (callback, delay, ...rest) => start(later, callback, delay, rest);
  window.setInterval = (callback, delay, ...rest) => start(repeat, callback, delay, rest);
  window.clearTimeout = window.clearInterval = (id) => {
    timers.delete(id);
    cancel(id);
  };

  function activity() {
    const animations = document.getAnimations().filter(({ playState }) => playState === 'running');
    const lengths = animations.map(({ effect }) => effect?.getComputedTiming().endTime);
    const all = [...timers.values()];
    const waits = [
      ...lengths,
      ...all.filter(({ round }) => round < CLOCK).map(({ delay }) => delay),
    ];
    return {
      hasTimers: waits.some((wait) => wait <= SOON) || all.some(({ isPrompted }) => isPrompted),
      hasShortTimers: waits.some((wait) => wait <= AT_ONCE),
      quietFor: Math.floor(now() - lastChange),
    };
  }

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
