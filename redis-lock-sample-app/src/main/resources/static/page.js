// Text reaches the page as text nodes alone, so nothing that a user types is read as markup.

const byId = id => document.getElementById(id);
const form = byId('race-form');
const subject = byId('subject');
const subjectLabel = byId('subject-label');
const defaultAction = byId('race').textContent;
const typedNames = new Map();
let running = false;

const chosenStory = () => form.querySelector('[name=story]:checked');
const currentRequest = () => ({story: chosenStory().value, subject: subject.value});
const millis = micros => `${Math.round(micros / 1000)} ms`;
const startOf = outcome => Math.min(...outcome.spans.map(span => span.askedAt));
const lengthOf = outcome => Math.max(...outcome.spans.map(span => span.endedAt)) - startOf(outcome);

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

/** A round step that divides the length into at most six parts. */
function axisFor(length) {
  const magnitude = 10 ** Math.floor(Math.log10(length / 6));
  const step = [1, 2, 5, 10].map(n => n * magnitude).find(n => n * 6 >= length);
  const steps = Math.ceil(length / step);
  return {step, steps, length: step * steps};
}

function lane(span, start, axis, {locked, lostAt}) {
  const {instance, number} = span.caller;
  const track = element('div', 'track');
  const bar = (kind, verb, from, to) => {
    const node = element('i', `bar ${kind}`);
    node.style.left = `${100 * (from - start) / axis.length}%`;
    node.style.width = `${100 * (to - from) / axis.length}%`;
    node.title = `${verb} ${millis(to - from)}`;
    track.append(node);
    return node.title;
  };
  const lost = lostAt && instance === 'A';
  const parts = [
    locked && bar('waiting', 'waited', span.askedAt, span.beganAt),
    bar(instance, locked ? 'held' : 'worked', span.beganAt, lost ? lostAt : span.endedAt),
    lost && bar('lost', 'ran on without the lock', lostAt, span.endedAt),
  ];
  track.role = 'img';
  track.ariaLabel = parts.filter(Boolean).join(', ');
  track.style.backgroundSize = `${100 / axis.steps}% 100%`;
  const label = element('span', `caller ${instance}`, instance + number);
  label.title = `Process ${span.pid}`;
  return element('div', 'lane', label, track);
}

function ruler(axis) {
  const ticks = Array.from({length: axis.steps}, (_, i) => element('span', '', millis(i * axis.step)));
  return element('div', 'lane', element('span', ''), element('div', 'ruler', ...ticks));
}

function showOutcome(id, outcome, axis, options) {
  const card = byId(id);
  card.replaceChildren(byId('outcome').content.cloneNode(true));
  card.classList.toggle('wrong', !outcome.correct);
  const part = className => card.querySelector(`.${className}`);
  part('name').textContent = outcome.label;
  part('verdict').textContent = outcome.correct ? 'Right' : 'Wrong';
  part('expected').textContent = outcome.expected;
  part('actual').textContent = outcome.actual.summary;
  part('timeline').append(...outcome.spans.map(span => lane(span, startOf(outcome), axis, options)), ruler(axis));
  const rollbacks = outcome.spans.reduce((sum, span) => sum + span.rollbacks, 0);
  part('rollbacks').textContent = rollbacks ? `Rolled back by the guard and tried again: ${rollbacks}` : '';
  // An image's name begins with the instance that saved it.
  part('rows').append(...outcome.actual.rows.map(row => element('li', row.match(/^[AB](?=\d)/)?.[0] ?? '', row)));
}

function showRace({title, unlocked, locked}, {story}) {
  const axis = axisFor(Math.max(lengthOf(unlocked), lengthOf(locked)));
  byId('race-title').textContent = title;
  showOutcome('unlocked', unlocked, axis, {locked: story === 'flush'});
  showOutcome('locked', locked, axis, {locked: true});
}

function showStall({outcome, lostAt, events}, {subject: item}) {
  byId('stall-title').textContent = `Stalled holder: an editor of “${item}” hangs, loses the lock and writes late`;
  showOutcome('stalled', outcome, axisFor(lengthOf(outcome)), {locked: true, lostAt});
  byId('events').replaceChildren(...events.map(event =>
    element('li', '', element('span', 'at', millis(event.at - startOf(outcome))), element('span', '', event.text))));
}

async function post(path, request) {
  const response = await fetch(path, {
    method: 'POST',
    headers: {'Content-Type': 'application/json'},
    body: JSON.stringify(request),
    signal: AbortSignal.timeout(60_000),
  }).catch(() => Promise.reject(new Error('The sample does not answer. Is it still running?')));
  const reply = await response.json();
  if (!response.ok) {
    throw new Error(reply.detail ?? `The sample answered with status ${response.status}.`);
  }
  return reply;
}

function showStatus(text, isError) {
  const status = byId('status');
  status.className = isError ? 'error' : '';
  status.textContent = text;
  if (isError) {
    status.scrollIntoView({block: 'nearest'});
  }
}

/** A button that is `disabled` loses the keyboard's focus, so these are only marked. */
function setRunning(value) {
  running = value;
  form.querySelectorAll('button').forEach(button => button.ariaDisabled = value);
  showStatus(value ? 'Running…' : '', false);
}

async function run(path, section, show) {
  const request = currentRequest();
  const matchesForm = () => JSON.stringify(request) === JSON.stringify(currentRequest());
  section.hidden = true;
  setRunning(true);
  try {
    const reply = await post(path, request).finally(() => setRunning(false));
    if (matchesForm()) {
      show(reply, request);
      section.hidden = false;
      section.scrollIntoView({block: 'nearest'});
    }
  } catch (error) {
    if (matchesForm()) {
      // The server calls the field "subject", whatever its label is.
      showStatus(error.message.replace(/^subject\b/, subjectLabel.textContent), true);
    }
  }
}

/** Results belong to the story and name that they were run with. */
function formChanged() {
  const {subject: kind, example, action} = chosenStory().dataset;
  if (subjectLabel.textContent !== kind) {
    typedNames.set(subjectLabel.textContent, subject.value);
    subjectLabel.textContent = kind;
    subject.value = typedNames.get(kind) ?? example;
  }
  byId('race').textContent = action ?? defaultAction;
  document.querySelectorAll('section').forEach(section => section.hidden = true);
  if (!running) {
    showStatus('', false);
  }
}

form.addEventListener('input', formChanged);
form.addEventListener('submit', event => {
  event.preventDefault();
  if (!running) {
    run('demo/races', byId('race-result'), showRace);
  }
});
byId('stall').addEventListener('click', () => {
  if (running) {
    return;
  }
  // The stall belongs to the image story, the one that is fenced.
  if (chosenStory().value !== 'images') {
    form.elements.story.value = 'images';
    formChanged();
  }
  run('demo/stalls', byId('stall-result'), showStall);
});
