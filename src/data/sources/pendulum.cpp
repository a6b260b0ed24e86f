// `source: pendulum`: the past and the future of a filmed pendulum.
#include <memory>
#include <numbers>

#include "base/interrupt.hpp"
#include "base/random.hpp"
#include "data/source.hpp"
#include "data/sources/pendulum_motion.hpp"
#include "data/standardise.hpp"

namespace infodim {
namespace {

constexpr int frames = 60, pairs = frames - 3;

struct Films {
  pendulum::Kind pendulum = pendulum::Kind::one_arm;
  int pixels = 128, trajectories = 1100;

  static const Declarations<Films>& declared() {
    static const auto declared =
        Declarations<Films>("data")
            .choice("pendulum", &Films::pendulum, {"single", "double"}, "One rod, or two.")
            .keeps_shape()
            .number("pixels", &Films::pixels, 4, 1024, "The side of a frame.")
            .number("trajectories", &Films::trajectories, 2, 1e6,
                    "Films of 60 frames, held-out ones included. Each gives 57 rows, and is held out whole.");
    return declared;
  }
};

Shape films_shape(const Values& task) {
  const Films films = Films::declared().read(task);
  const int area = films.pixels * films.pixels;
  return {films.trajectories * pairs, 2 * area, 2 * area, false, pairs, 1.0 * films.trajectories * frames * area};
}

std::vector<uint8_t> film(const Films& films, Key key) {
  const size_t area = films.pixels * films.pixels;
  std::vector<uint8_t> bytes(area * frames * films.trajectories);
  for (size_t trajectory = 0; trajectory < films.trajectories; ++trajectory) {
    throw_if_interrupted();
    Random random(key, trajectory);
    const auto within = [&](double bound) { return bound * (2 * random.uniform() - 1); };
    pendulum::State state = {within(std::numbers::pi), within(std::numbers::pi), within(10), within(10)};
    for (size_t frame = trajectory * frames; frame < (trajectory + 1) * frames; ++frame) {
      pendulum::render(films.pendulum, state, films.pixels, std::span(bytes).subspan(frame * area, area));
      state = pendulum::advance(films.pendulum, state);
    }
  }
  return bytes;
}

Dataset draw_films(const Values& task, int held_out, const Device& /*device*/) {
  const Films films = Films::declared().read(task);
  const Shape size = films_shape(task);
  const Key origin = origin_of(
      {{"source", "pendulum"}, {"arms", static_cast<double>(films.pendulum)}, {"seed", number(task, "seed")}});
  const auto bytes = std::make_shared<const std::vector<uint8_t>>(film(films, stream(origin, Purpose::latents)));

  // An evaluation's block would otherwise hold a few whole films, whose rows are nearly alike.
  std::vector<int> first_frames(size.rows);
  for (int row = 0; row < size.rows; ++row) first_frames[row] = row / pairs * frames + row % pairs;
  Random random(stream(origin, Purpose::row_order));
  random.shuffle(std::span(first_frames).first(size.rows - held_out));
  random.shuffle(std::span(first_frames).last(held_out));

  const auto view = [&](int later) {
    return View{.rows = size.rows, .width = size.x_width, .formed = [=](size_t row, float* to) {
                  const size_t area = size.x_width / 2;
                  const uint8_t* from = &(*bytes)[(first_frames[row] + later) * area];
                  std::transform(from, from + 2 * area, to, [](uint8_t grey) { return grey * (1.0F / 255); });
                }};
  };
  Dataset data{view(0), view(2), size.rows - held_out, origin, {}, {{films.pixels, films.pixels}}};
  for (const int frame : first_frames) data.stretches.push_back(frame / frames);
  data.observables["true_dimension"] = films.pendulum == pendulum::Kind::one_arm ? 2.0 : 4.0;
  if (Standardisation::declared().read(task).standardise) standardise(data);
  return data;
}

}  // namespace

Source pendulum_source() {
  return {.name = "pendulum",
          .help = "Rendered films of a pendulum, at 60 frames a second. X is two frames, and Y the next two.",
          .revision = 1,
          .settings = settings_of<Films, Standardisation>(),
          .defaults = {{"siamese", "true"}, {"layer_norm", "true"}, {"batch", 256.0}, {"epochs", 200.0}},
          .observables = {{"true_dimension", "", "The dimension of what the views share."}},
          .shape = films_shape,
          .seconds = [](const Values& task) { return 1e-8 * films_shape(task).stored_bytes; },
          .draw = draw_films};
}

}  // namespace infodim
