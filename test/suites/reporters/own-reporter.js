export default class {
  constructor({ word }) {
    this.word = word
  }

  onTestRunEnd() {
    console.log(this.word)
  }
}
