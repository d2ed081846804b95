// What the server wrote into the page about each game.

export const FREE_ROLL = "free-roll";

export const games = [...document.querySelectorAll("template[data-game]")].map(({ dataset, content }) => ({
  name: dataset.game,
  title: dataset.title,
  fewest: Number(dataset.fewest),
  part: (name) => content.querySelector(`.${name}`).cloneNode(true),
}));

export const gameCalled = (name) => games.find((game) => game.name === name);

export const idle = (state) => state.game === FREE_ROLL;
