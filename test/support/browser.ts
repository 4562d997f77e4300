import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'

/** Tests that need a browser skip without one. `.ci/run` installs it. */
export const CHROMIUM =
  process.env.CHROMIUM ??
  ['chromium', 'chromium-browser', 'google-chrome']
    .flatMap((name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name)))
    .find(existsSync)

export const LAUNCH_OPTIONS = { executablePath: CHROMIUM, args: ['--disable-quic', '--disable-background-networking'] }
