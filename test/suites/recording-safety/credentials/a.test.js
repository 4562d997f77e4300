import { test } from 'vitest'
import { ask, post } from './client.js'

const { SHOP_TOKEN: token, ACCOUNT: account } = process.env

test('body', () =>
  ask(`The token is ${token}, says ann@shop.example`, {
    max_tokens: 77,
    aws_secret_access_key: `${token}1`,
    aws_session_token: `${token}2`,
    data_sources: [{ parameters: { authentication: { type: 'api_key', key: `${token}3` } } }],
    tools: [{ type: 'mcp', server_url: `https://mcp.example/sse?apiKey=${token.length}hush` }],
  }))

test('path', async () => {
  const model = encodeURIComponent(`arn:aws:bedrock:${account}:inference-profile/us.claude`)
  const response = await post(`/model/${model}/converse`, { messages: [] })
  await response.text()
})
