// The first of the scripts that run apart from the page's, all in one scope. What they put on `own`
// can be called from a tab, which names an element by its index in the last snapshot.

const own = { elements: [] };
globalThis.mdaccept = own;

const setOf = (words) => new Set(words.split(' '));

// A string is an obstacle that may pass, and anything else that is thrown is an error.
const wellFormed = (_, value) => (typeof value === 'string' ? value.toWellFormed() : value);
own.call = (name, values) => {
  try {
    return JSON.stringify({ value: own[name](...values) ?? null }, wellFormed);
  } catch (thrown) {
    return JSON.stringify(
      { [typeof thrown === 'string' ? 'obstacle' : 'error']: String(thrown) },
      wellFormed,
    );
  }
};

own.page = () => ({
  isLoaded: document.readyState === 'complete',
  document: performance.timeOrigin,
  title: document.title,
  address: location.href,
  status: performance.getEntriesByType('navigation')[0]?.responseStatus ?? 0,
});
own.storage = (store) => {
  const storage = store === 'Local' ? localStorage : sessionStorage;
  return Array.from({ length: storage.length }, (_, index) => [
    storage.key(index),
    storage.getItem(storage.key(index)),
  ]);
};
own.forget = (store) => (store === 'Local' ? localStorage : sessionStorage).clear();

const tidy = (text) => (text ?? '').replace(/\s+/g, ' ').trim();
const parent = (node) => node.assignedSlot ?? node.parentElement ?? node.getRootNode().host;
const isField = (element) =>
  element.matches(
    'textarea, select, input:not([type=button], [type=submit], [type=reset], [type=image])',
  );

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
