// A stand-in for the parts of Foundry VTT that the module uses, written from its published types.

const hooks = new Map();
const on = (name, hook) => hooks.set(name, [...(hooks.get(name) ?? []), hook]);
const call = (name, ...given) => hooks.get(name)?.forEach((hook) => hook(...given));
const settings = new Map();
const RESOLVERS = new Map();

class RollResolver {
  constructor(roll, done) {
    Object.assign(this, { roll, done, rendered: true, element: document.body.appendChild(document.createElement("form")) });
    RESOLVERS.set(roll, this);
  }

  add(kind) {
    this.element.insertAdjacentHTML("beforeend", `<label data-method="dicewatch" data-denomination="${kind}"><input></label>`);
  }

  registerResult(method, kind, result) {
    const inputs = [...this.element.querySelectorAll(`[data-method="${method}"][data-denomination="${kind}"] > input`)];
    const empty = inputs.find((input) => !input.value);
    if (!empty) return false;
    empty.value = result;
    if (this.roll.explodes && `d${result}` === kind) setTimeout(() => this.add(kind));
    else if ([...this.element.elements].every((input) => input.value)) setTimeout(() => this.close());
    return true;
  }

  close() {
    RESOLVERS.delete(this.roll);
    this.rendered = false;
    call("closeRollResolver", this);
    this.done([...this.element.elements].map((input) => input.value));
  }
}

Object.assign(window, {
  notes: [],
  Hooks: { on, once: on, call },
  CONFIG: { Dice: { fulfillment: { methods: {} } } },
  foundry: { applications: { dice: { RollResolver } } },
  Roll: { defaultImplementation: { RESOLVERS } },
  ui: { notifications: { info: (text) => notes.push(text), warn: (text) => notes.push(text) } },
  game: {
    messages: [],
    settings: {
      register: (_, key, setting) => settings.set(key, { ...setting, value: setting.default }),
      get: (_, key) => settings.get(key).value,
      set: (_, key, value) => Object.assign(settings.get(key), { value }).onChange(),
    },
  },
  ChatMessage: {
    async create(data) {
      const message = { rolls: [], flavor: "", flags: {}, ...data };
      message.getFlag = (scope, key) => message.flags[scope]?.[key];
      message.update = async (changes) => Object.assign(message, changes);
      game.messages.push(message);
    },
  },
  /** As when a player clicks an attack. Its dice go to the chat when it is fulfilled. */
  ask(kinds, explodes = false) {
    const roll = { options: {}, explodes };
    const resolver = new RollResolver(roll, (dice) => ChatMessage.create({ flavor: "Attack", content: dice.join(" "), rolls: [structuredClone(roll)] }));
    kinds.forEach((kind) => resolver.add(kind));
    call("renderRollResolver", resolver, resolver.element);
  },
});
