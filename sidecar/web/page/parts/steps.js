// A history of states, through which one can go back and forth.

export class Steps {
  /** @type {string[]} */
  #states;

  #position = 0;

  /** @param {string} first */
  constructor(first) {
    this.#states = [first];
  }

  get current() {
    return this.#states[this.#position];
  }

  /** Setting the current state makes no step. */
  set current(state) {
    this.#states[this.#position] = state;
  }

  get canUndo() {
    return this.#position > 0;
  }

  get canRedo() {
    return this.#position < this.#states.length - 1;
  }

  /**
   * Goes on to a new state, in place of any that were undone.
   * @param {string} state
   */
  add(state) {
    this.#position++;
    this.#states.splice(this.#position, Infinity, state);
  }

  undo() {
    if (this.canUndo) {
      this.#position--;
    }
  }

  redo() {
    if (this.canRedo) {
      this.#position++;
    }
  }
}
