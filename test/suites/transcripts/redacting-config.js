import { quickstarted } from 'quickstarted/plugin'

export default { plugins: [quickstarted({ transcripts: true, redact: ['messages.0.content', /\w+@example\.com/] })] }
