import { execFileSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { HAS_NAMESPACES, isolatedProject } from '../support/namespace.js'
import { shared, succeeded, suite } from '../support/project.js'
import { copyRecordings, RECORD, REPLAY } from '../support/recordings.js'
import { vendor } from '../support/vendor.js'

const SHELL_TOOLS = {
  claude: (command) => ({ name: 'Bash', input: { command } }),
  codex: (cmd) => ({ name: 'exec_command', input: { cmd } }),
  gemini: (command) => ({ name: 'run_shell_command', input: { command } }),
}

const FILES = { 'programs.js': suite('agents/programs.js'), 'a.test.js': suite('agents-elsewhere/mark-the-folder.js') }

function commit(app, message) {
  const git = (...args) => execFileSync('git', args, { cwd: app.root, env: { PATH: process.env.PATH, HOME: app.root } })
  git('init', '--quiet', '--initial-branch', message)
  git('add', '.')
  git('-c', 'user.name=test', '-c', 'user.email=test@example.com', 'commit', '--quiet', '-m', message)
}

describe.skipIf(!HAS_NAMESPACES).each(Object.keys(SHELL_TOOLS))('the real %s', { timeout: 240_000 }, (name) => {
  const replayedElsewhere = shared(async () => {
    const server = await vendor(({ body }) => {
      const said = JSON.stringify(body.messages ?? body.input ?? body.contents)
      if (/"tool_result"|function_call_output|"functionResponse"/.test(said)) return {}
      return { tool: SHELL_TOOLS[name](`touch ${/Mark (\S+) /.exec(said)[1]}/made && pwd`) }
    })
    const here = await isolatedProject(server, FILES, { PROGRAM: name })
    const there = await isolatedProject(server, FILES, { PROGRAM: name })

    commit(here, 'first')
    succeeded(await here.run([], { ...RECORD, TZ: 'Etc/GMT+12' }))
    copyRecordings(here, there)
    commit(there, 'second')
    const { evidence } = succeeded(await there.run([], { ...REPLAY, TZ: 'Etc/GMT-14' }))
    return { server, there, evidence }
  })

  test('replays in another folder, commit and day', async () => {
    const { server, evidence } = await replayedElsewhere()
    expect([server.bill.length, evidence.totals.not_billed.calls]).toEqual([2, 2])
  })

  test('runs its recorded command in the folder where it is replayed', async () => {
    const { there } = await replayedElsewhere()
    expect(existsSync(there.path('made'))).toBe(true)
  })
})
