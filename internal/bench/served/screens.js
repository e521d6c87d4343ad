// This runs in Akin's page. It goes to an address, and returns the milliseconds until the screen is drawn: no part of
// it is loading, every picture in view has arrived, and the browser has painted it.
globalThis.timeScreen = async (address, withPictures) => {
  const screen = document.getElementById("screen");
  const nextFrame = () => new Promise(requestAnimationFrame);
  const isInView = (element) => element.checkVisibility() && element.getBoundingClientRect().top < innerHeight;
  const picturesInView = () => [...screen.querySelectorAll("img")].filter(isInView);
  // A cervigram is an image in an SVG. The promise is rejected if one is missing.
  const photographs = () => (withPictures ? [...screen.querySelectorAll("svg image")] : []);
  const decodeAll = (images) => Promise.all(images.map((image) => image.decode()));

  function isLoading() {
    const awaitsPicture = withPictures && picturesInView().some((picture) => !picture.complete);
    return awaitsPicture || screen.querySelector('.loading, [aria-busy="true"]');
  }

  async function show(hash) {
    const changed = new Promise((resolve) => addEventListener("hashchange", resolve, { once: true }));
    location.hash = hash;
    await changed;
    do {
      await nextFrame();
    } while (isLoading());
    await decodeAll(photographs().filter(isInView));
    await new Promise((resolve) => setTimeout(resolve));
  }

  // An address without a screen ends all that the last one was doing.
  await show("#/nothing");
  const start = performance.now();
  await show(address);
  const elapsed = performance.now() - start;
  // Those out of view would slow the next visit.
  await decodeAll(photographs());

  // A screen that fails would seem quick.
  const failure = screen.querySelector(".notice.bad");
  if (failure) {
    throw new Error(failure.textContent);
  }
  if (withPictures && picturesInView().some((picture) => picture.naturalWidth === 0)) {
    throw new Error("a picture is missing");
  }
  return elapsed;
};
