// The page is whole without this script, which adds the filter, unfolding, and a full print.

// With more trials than this in view, a filter leaves their documents folded.
const FEW = 200;

const search = document.querySelector('input');
const unfold = document.querySelector('nav #unfold');
const buttons = [...document.querySelectorAll('nav button[value]')];
const folds = [...document.querySelectorAll('details')];
const documents = [...document.querySelectorAll('.document')].map((element) => ({
  element,
  title: element.querySelector('span').textContent,
  trials: [...element.querySelectorAll('.trial')].map((element) => ({ element })),
}));
let group = '';

function fits(trial, title, words) {
  if (group !== '' && !trial.element.classList.contains(group)) return false;
  if (words.length === 0) return true;
  trial.text ??= `${title} ${trial.element.textContent}`.toLowerCase();
  return words.every((word) => trial.text.includes(word));
}

function filter() {
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const isFiltered = group !== '' || words.length > 0;
  let shown = 0;
  for (const { element, title, trials } of documents) {
    const before = shown;
    for (const trial of trials) {
      const isShown = fits(trial, title, words);
      trial.element.hidden = !isShown;
      if (isShown) shown += 1;
    }
    element.hidden = shown === before;
  }
  for (const { element } of documents) element.open = isFiltered && shown <= FEW;
  for (const button of buttons) button.setAttribute('aria-pressed', button.value === group);
  const matches = shown === 1 ? '1 trial matches.' : `${shown} trials match.`;
  document.querySelector('output').value = isFiltered ? matches : '';
}

function showLinkedTrial() {
  const trial = document.getElementById(location.hash.slice(1));
  if (!trial?.classList.contains('trial')) return;
  if (trial.hidden) {
    group = '';
    search.value = '';
    filter();
  }
  trial.parentElement.open = true;
  trial.open = true;
  trial.scrollIntoView();
  trial.querySelector('summary').focus({ preventScroll: true });
}

for (const button of buttons) {
  button.addEventListener('click', () => {
    group = button.value;
    filter();
  });
}
search.addEventListener('input', filter);
unfold.addEventListener('click', () => {
  const opens = unfold.textContent === 'Unfold all';
  for (const fold of folds) fold.open = opens;
  unfold.textContent = opens ? 'Fold all' : 'Unfold all';
});

addEventListener('hashchange', showLinkedTrial);
// A link to the trial that the address names already changes no hash.
addEventListener('click', (event) => {
  if (event.target.closest('a')?.hash === location.hash) showLinkedTrial();
});

let folded = [];
addEventListener('beforeprint', () => {
  folded = folds.filter((fold) => !fold.open);
  for (const fold of folded) fold.open = true;
});
addEventListener('afterprint', () => {
  for (const fold of folded) fold.open = false;
});

document.querySelector('nav').hidden = false;
// Any sooner, the browser's own jump to the link would take the focus away again.
addEventListener('load', () => setTimeout(showLinkedTrial));
