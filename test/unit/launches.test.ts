import { chmodSync } from 'node:fs'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { prepareLaunch } from '../../src/sources/children/launch.js'
import { watchShellInput } from '../../src/sources/children/shell-input.js'
import { project } from '../support/project.js'

const SCRIPTS = {
  'options.sh': 'export NODE_OPTIONS="--no-warnings"\nnode agent.js',
  'python.sh': '# not claude\npython3 agent.py',
  'entry.sh': '#!/bin/sh\nexec "$@"',
  'computed.sh': '#!/bin/sh\n$(cat name) agent',
  'node_modules/wrapper': '#!/bin/sh\nexec $FOLDER/$NAME',
  'long.sh': `${'# a comment\n'.repeat(6000)}python3 agent.py`,
  'outer.sh': 'sh inner.sh',
  'inner.sh': 'sh python.sh',
  'sub/only.sh': '#!/bin/sh\npython3 agent.py',
  'sub/harmless.sh': '#!/bin/sh\nls',
  'no-first-line': 'python3 agent.py',
  'node_modules/shim': '#!/bin/sh\nexec "$FOLDER/../python3" "$@"',
  'agent.js': '',
}

function read(command, envPairs = ['OPENAI_API_KEY=dummy', 'PY=/usr/bin/python3 -u']) {
  const app = project(SCRIPTS)
  for (const name of Object.keys(SCRIPTS)) chmodSync(app.path(name), 0o755)
  const launch = { file: '/bin/sh', args: ['/bin/sh', '-c', command], cwd: app.root, envPairs }
  return prepareLaunch(launch, { mode: 'live' }, () => ({ mode: 'live', inputs: [] }))
}

test.for([
  ['sh options.sh', 'node'],
  ['unset NODE_OPTIONS; node agent.js', 'node'],
  ['env -u NODE_OPTIONS node agent.js', 'node'],
  ['$PY agent.py', 'python3'],
  ['"$' + '{NONE:-ruby}" agent.rb', 'ruby'],
  ['RUN=claude; $RUN -p hello', 'claude'],
  ['timeout -s KILL 20 python3 agent.py', 'python3'],
  ['bash -euo pipefail python.sh', 'python3'],
  ['. ./python.sh', 'python3'],
  ['./entry.sh python3 agent.py', 'python3'],
  ['make -s', 'make'],
  ['bash python.sh /c', 'python3'],
  ['cmd /d /c python3', 'python3'],
  ['node_modules/shim', 'python3'],
  ['cd sub && ./only.sh', 'python3'],
  ['./no-first-line', 'python3'],
  ['bash "$(dirname "$0")/run.sh"', 'run.sh'],
  ['source "$FOLDER/run.sh"', 'run.sh'],
  ['cp python.sh new.sh && ./new.sh', 'new.sh'],
  ['bash -ce "python3 agent.py"', 'python3'],
  ['bash -c -e -- "python3 agent.py"', 'python3'],
  ['bash --rcfile other python.sh', 'python3'],
  ['bash /dev/stdin', 'bash'],
  ['bash < python.sh', 'bash'],
  ['eval "python3 agent.py"', 'python3'],
  ['sh inner.sh', 'python3'],
  ['sh outer.sh', 'python.sh'],
  ['sh long.sh', 'long.sh'],
  ['cat commands | bash', 'bash'],
  ['sh -s first < commands', 'sh'],
  ['FLAG=--permission; node "$FLAG" agent.js', 'node'],
  ['./computed.sh', 'a computed command'],
  ['case x in\n a|b) python3 agent.py;;\nesac', 'python3'],
  ['cat <<END\nhello\nEND\ngoose run', 'goose'],
])('%j may call a model unseen', ([command, suspect]) => {
  expect(read(command).suspect).toBe(suspect)
})

test.for([
  'command -v claude',
  'claude --version',
  'bash --version',
  'cd sub && ./harmless.sh',
  '/bin/ls',
  'ls &>/dev/null; echo $((4/2))',
  '(cd elsewhere); sub/harmless.sh',
  'cat > notes <<END\nclaude is named here\nEND',
  'case x in\n codex|claude) echo 1;;\nesac',
  'goose postgres up',
  'NOW=$(date); echo $NOW',
  'echo $(date) $UNSET',
  'node_modules/wrapper',
  'export NODE_OPTIONS=--no-warnings && node agent.js',
])('%j raises no doubt', (command) => {
  expect(read(command).suspect).toBeUndefined()
})

test.for([
  ['node cli "fix the bug in app.js"', 'node'],
  ['node --no-warnings agent.js', 'agent.js'],
  ['cd . && python3 agent.py | cat', 'python3'],
  ['cd . && ./compiled', 'compiled'],
])('%j is called %s', ([command, name]) => {
  expect(read(command, []).name).toBe(name)
})

test("a script above a child's folder is still the project's own", () => {
  const { root } = project(SCRIPTS)
  const launch = { file: 'sh', args: ['sh', '../computed.sh'], cwd: `${root}/sub`, envPairs: ['OPENAI_API_KEY=dummy'] }
  expect(prepareLaunch(launch, { mode: 'live', root }, () => undefined).suspect).toBe('a computed command')
})

test('any text can be read as a command', () => {
  const pieces = [
    '$A',
    'A=$A',
    'A=',
    '$@',
    'sh -c',
    'env',
    'NODE_OPTIONS=',
    '<<E',
    'E',
    'node',
    '.',
    'export',
    'eval',
    'cd',
  ]
  const text = fc.array(fc.constantFrom(...pieces, ...' \n;|()"\'\\#'), { maxLength: 30 }).map((all) => all.join(' '))
  const launchOf = (command) => ({ file: 'sh', args: ['sh', '-c', command], envPairs: ['A=env $'] })
  const isRead = (command) => prepareLaunch(launchOf(command), { mode: 'live' }, () => undefined).name !== undefined
  fc.assert(fc.property(text, isRead), { seed: 1, numRuns: 500 })
})

function commandsAfter(line) {
  const input = { write() {} }
  const seen = []
  watchShellInput(input, ['write'], (commands) => seen.push(commands))
  for (const each of [line, 'python3 agent.py']) input.write(`${each}\n`)
  return seen.slice(1)
}

test.for(['echo "a << b"', "echo 'a <<b'", 'echo $((1 << bits))', 'ls # <<note', 'cat <<< word', 'cat <<END-OF-TEXT'])(
  'commands that are written after %j are still read',
  (line) => expect(commandsAfter(line)).toEqual(['python3 agent.py']),
)

test.for(['cat <<END', 'cat > "my notes" <<-\'END\'', 'cat << "END" | wc'])('what follows %j is no command', (line) => {
  expect(commandsAfter(line)).toEqual([])
})
