// Text reaches the page as text nodes alone, so nothing that a user types is read as markup.

const byId = id => document.getElementById(id);
const form = byId('race-form');
const subject = byId('subject');
const chosenStory = () => form.querySelector('[name=story]:checked');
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

function showOutcome(id, name, outcome, axis, options) {
  const card = byId(id);
  card.replaceChildren(byId('outcome').content.cloneNode(true));
  card.classList.toggle('wrong', !outcome.correct);
  const part = className => card.querySelector(`.${className}`);
  part('name').textContent = name;
  part('verdict').textContent = outcome.correct ? 'Right' : 'Wrong';
  part('expected').textContent = outcome.expected;
  part('actual').textContent = outcome.actual.summary;
  part('timeline').append(...outcome.spans.map(span => lane(span, startOf(outcome), axis, options)), ruler(axis));
  // An image's name begins with the instance that saved it.
  part('rows').append(...outcome.actual.rows.map(row => element('li', row.match(/^[AB](?=\d)/)?.[0] ?? '', row)));
}

function showRace({title, unlocked, locked}) {
  const axis = axisFor(Math.max(lengthOf(unlocked), lengthOf(locked)));
  byId('race-title').textContent = title;
  showOutcome('unlocked', 'Without the lock', unlocked, axis, {locked: false});
  showOutcome('locked', 'With the lock', locked, axis, {locked: true});
}

function showStall({outcome, lostAt, events}, item) {
  byId('stall-title').textContent = `Stalled holder: an editor of “${item}” hangs, loses the lock and writes late`;
  showOutcome('stalled', 'With a fencing token', outcome, axisFor(lengthOf(outcome)), {locked: true, lostAt});
  byId('events').replaceChildren(...events.map(event =>
    element('li', '', element('span', 'at', millis(event.at - startOf(outcome))), element('span', '', event.text))));
}

async function run(path, request, section, show) {
  const status = byId('status');
  const buttons = form.querySelectorAll('button');
  buttons.forEach(button => button.disabled = true);
  status.className = '';
  status.textContent = 'Running…';
  try {
    const response = await fetch(path, {
      method: 'POST',
      headers: {'Content-Type': 'application/json'},
      body: JSON.stringify(request),
    }).catch(() => Promise.reject(new Error('The sample does not answer. Is it still running?')));
    const reply = await response.json();
    if (!response.ok) {
      throw new Error(reply.detail ?? `The sample answered with status ${response.status}.`);
    }
    show(reply, request.subject);
    section.hidden = false;
    section.scrollIntoView({block: 'nearest'});
    status.textContent = '';
  } catch (error) {
    section.hidden = true;
    status.className = 'error';
    status.textContent = error.message;
  } finally {
    buttons.forEach(button => button.disabled = false);
  }
}

function labelSubject() {
  const {subject: kind, example} = chosenStory().dataset;
  if (byId('subject-label').textContent !== kind) {
    byId('subject-label').textContent = kind;
    subject.value = example;
  }
}

form.addEventListener('change', labelSubject);
form.addEventListener('submit', event => {
  event.preventDefault();
  run('demo/races', {story: chosenStory().value, subject: subject.value}, byId('race-result'), showRace);
});
byId('stall').addEventListener('click', () => {
  // The stall belongs to the image story, the one that is fenced.
  form.elements.story.value = 'images';
  labelSubject();
  if (form.reportValidity()) {
    run('demo/stalls', {subject: subject.value}, byId('stall-result'), showStall);
  }
});
