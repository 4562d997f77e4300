import { quickstarted } from 'quickstarted/plugin'

const replayIgnore = JSON.parse(process.env.IGNORED).map((source) => new RegExp(source))

export default { plugins: [quickstarted({ replayIgnore })] }
