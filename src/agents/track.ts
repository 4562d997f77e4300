import { FOLLOWER } from '../basics/shared-keys.js'
import type { Session } from '../meter/execution.js'
import type { Capture } from '../transports/capture.js'
import { ClaudeTracker } from './claude.js'
import { isClaudeQuery } from './claude-messages.js'
import { ClaudeNamer } from './claude-names.js'
import { CopilotTracker, isCopilotSession } from './copilot.js'

interface Follower {
  follow(session: Session): void
}

/** Books an agent SDK's calls to `session`. The SDKs are known by their shape, so neither is a dependency. */
export function track<Agent extends object>(
  agent: Agent & { [FOLLOWER]?: Follower },
  session: Session,
  capture: Capture,
): Agent {
  const follower = agent?.[FOLLOWER] ?? followerFor(agent, session, capture)
  Object.defineProperty(agent, FOLLOWER, { value: follower })
  follower.follow(session)
  return agent
}

function followerFor(agent: object, session: Session, capture: Capture): Follower {
  const children = [...capture.children.alive]
  if (isClaudeQuery(agent)) {
    // A query starts a runtime of its own as it is made.
    const runtime = children.findLast(({ name, isTracked }) => /^(claude|cli\.js)$/.test(name) && !isTracked)
    if (runtime) runtime.isTracked = true
    // Its unmetered record stays, until the gateway sees one of its calls.
    if (runtime?.isMetered) return new ClaudeNamer(agent, session)
    // From here on it reports what it spends.
    runtime?.unmetered.takeBack()
    return new ClaudeTracker(agent, session, runtime?.process)
  }
  if (isCopilotSession(agent)) {
    // One runtime serves all the sessions of a client. Without this flag it is the CLI, which reports to nobody.
    const runtimes = children.filter(
      (each) => each.name.startsWith('copilot') && each.process.spawnargs.includes('--headless'),
    )
    for (const runtime of runtimes) runtime.unmetered.takeBack()
    return new CopilotTracker(agent, session, (execution) => capture.gateway.isUsedBy(execution))
  }
  throw new TypeError(
    'usage.track: expected a Claude Agent SDK query or a Copilot SDK session (await createSession first)',
  )
}
