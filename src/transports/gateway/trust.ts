import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import type { Environment } from '../../basics/environment.js'
import { randomName } from '../../basics/originals.js'
import { TRUST_VARIABLES } from '../../processes/gateway/variables.js'

/** Debian, Red Hat, SUSE, and macOS or Alpine. https://go.dev/src/crypto/x509/root_linux.go */
const SYSTEM_BUNDLES = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/ca-bundle.pem',
  '/etc/ssl/cert.pem',
]
const CERTIFICATE = /-----BEGIN (?:TRUSTED )?CERTIFICATE-----[^-]+-----END (?:TRUSTED )?CERTIFICATE-----/g

/** The programs that read these fall back on `SSL_CERT_FILE`. */
const ONLY_IF_SET = ['CURL_CA_BUNDLE', 'CODEX_CA_CERTIFICATE']

/** A file that we cannot read counts as empty, as it would for the program. */
function certificatesIn(path: string): string[] {
  try {
    return readFileSync(path, 'utf8').match(CERTIFICATE) ?? []
  } catch {
    return []
  }
}

function filesIn(folder: string): string[] {
  try {
    return readdirSync(folder).map((name) => join(folder, name))
  } catch {
    return []
  }
}

/** The authorities that a program may trust: the system's, Mozilla's, and those that its variables name. */
export function trustedBy(network: Environment): string[] {
  const files = [
    SYSTEM_BUNDLES.find((path) => existsSync(path)),
    ...TRUST_VARIABLES.map((name) => network[name]),
    ...(network.SSL_CERT_DIR?.split(delimiter).flatMap(filesIn) ?? []),
  ]
  const { rootCertificates } = process.getBuiltinModule('node:tls')
  const all = [...rootCertificates, ...files.flatMap((path) => (path ? certificatesIn(path) : []))]
  // Most are there twice, and each takes a program time to load.
  return [...new Map(all.map((pem) => [pem.replace(/\s/g, ''), pem])).values()]
}

/** Variables with which a program trusts `authority` too. Most of them replace its own roots, so they name whole bundles. */
export function trustVariables(network: Environment, authority: string, folder: string): Environment {
  const bundle = (certificates: string[]) => {
    const path = join(folder, `trusted-${randomName()}.pem`)
    writeFileSync(path, `${[...certificates, authority].join('\n')}\n`)
    return path
  }
  const usual = bundle(trustedBy(network))
  const variables: Environment = {}
  for (const name of TRUST_VARIABLES) {
    const own = network[name]
    if (own) variables[name] = bundle(certificatesIn(own))
    else if (name === 'NODE_EXTRA_CA_CERTS') variables[name] = bundle([])
    else if (!ONLY_IF_SET.includes(name)) variables[name] = usual
  }
  return variables
}
