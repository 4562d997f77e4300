export type Environment = Record<string, string | undefined>

/** An environment as the system takes it. */
export const toPairs = (env: Environment): string[] => Object.entries(env).map(([name, value]) => `${name}=${value}`)

export function fromPairs(pairs: readonly string[]): Environment {
  const env: Environment = Object.create(null)
  for (const pair of pairs) {
    // On Windows a name can begin with "=".
    const at = pair.indexOf('=', 1)
    env[pair.slice(0, at)] = pair.slice(at + 1)
  }
  return env
}

/** Runs `action` with `env` in the place of `process.env`, for a library that looks nowhere else. */
export function withEnvironment<T>(env: Environment, action: () => T): T {
  const own = process.env
  process.env = env
  try {
    return action()
  } finally {
    process.env = own
  }
}
