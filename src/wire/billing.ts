import type { RawRecord } from '../domain/raw.js'
import { vendorAt } from './vendor-hosts.js'

export type Billing = Pick<RawRecord, 'vendor' | 'region'>

const VERTEX_PATH = /\/projects\/[^/]+\/locations\/([a-z\d-]+)\//
const OPENAI_REGION = /^([a-z]{2})\.api\.openai\.com/i
const BEDROCK_PROFILE = /(?:^|\/)(global|us|us-gov|eu|apac|jp|au|ca)\.[a-z]/

/** These still show whose API it is, behind a proxy or at a host that serves more than models. */
const VENDOR_ADDRESSES: [address: RegExp, vendor: string][] = [
  [VERTEX_PATH, 'vertex'],
  [/\/publishers\/[^/]+\/models\//, 'vertex'],
  [/\/openai\/deployments\/|^[^/]+\.cognitiveservices\.azure\.com\b/, 'azure'],
  [/\/model\/.+\/(?:converse|invoke)/, 'bedrock'],
]

/** Who bills a call, and the region that it is pinned to, as far as its address shows. It never holds a host's name. */
export function billingOf(host: string, path: string, model: string | null): Billing {
  const vendor = vendorAt(host) ?? VENDOR_ADDRESSES.find(([pattern]) => pattern.test(host + path))?.[1]
  let region: string | undefined
  if (vendor === 'openai') region = OPENAI_REGION.exec(host)?.[1]?.toLowerCase()
  if (vendor === 'vertex') region = VERTEX_PATH.exec(path)?.[1] ?? /^([a-z\d-]+)-aiplatform\./.exec(host)?.[1]
  if (vendor === 'bedrock') region = bedrockRegion(host, model ?? '')
  return { vendor, region: region === 'global' ? undefined : region }
}

/** An inference profile, as in `eu.anthropic.NAME`, says where a call may run. Without one it runs in the host's region. */
function bedrockRegion(host: string, model: string): string | undefined {
  const profile = BEDROCK_PROFILE.exec(model)?.[1]
  const own = /^bedrock[\w-]+\.([a-z\d-]+)\./.exec(host)?.[1]
  // These three regions have the list price, except for Claude, whose list price is the global one.
  const hasListPrice = /^us-(?:east-[12]|west-2)$/.test(own ?? '') && !model.includes('claude')
  return profile ?? (hasListPrice ? undefined : own)
}
