#include "data/sources/worked_example.hpp"

#include "base/error.hpp"
#include "base/random.hpp"

namespace infodim {
namespace {

// The tanh of points that were drawn once from the unit sphere. They are fixed, so that results can be compared.
constexpr double means_in_2[] = {0.597605,  -0.619607, 0.756016,  0.160251,  -0.67985, 0.507601,  0.669101,
                                 0.528204,  -0.451056, -0.703373, -0.760672, 0.066063, -0.759741, -0.093416,
                                 -0.697349, -0.467371, -0.698618, -0.464055, 0.351587, 0.73065,   -0.093378,
                                 0.759742,  -0.70849,  0.435943,  0.75933,   0.10313,  -0.556564, -0.651754,
                                 -0.716857, 0.40825,   -0.752721, -0.200136};
constexpr double means_in_5[] = {
    0.144996,  -0.152237, 0.631435,  0.121234,  -0.552614, 0.163151,  0.532529,  0.406303,  -0.309857, -0.519829,
    -0.225251, 0.015195,  -0.693633, -0.080277, -0.428556, -0.458145, -0.352137, -0.210598, 0.271269,  0.607321,
    -0.071003, 0.638782,  -0.352308, 0.192087,  0.462056,  0.072638,  -0.519368, -0.612818, -0.340169, 0.168801,
    -0.688534, -0.173335, -0.132505, 0.424156,  0.177784,  0.189954,  -0.339724, -0.070018, 0.400465,  0.668531,
    -0.461252, 0.536969,  0.487898,  0.300066,  0.104408,  -0.094189, 0.412621,  0.529827,  0.494629,  0.376313,
    0.184206,  -0.558051, -0.002322, 0.329508,  -0.586118, 0.237404,  0.25738,   0.402259,  -0.62018,  -0.384481,
    -0.193906, -0.482625, 0.654254,  -0.219524, 0.146962,  -0.083372, 0.471309,  0.402575,  0.201877,  -0.612016,
    0.022857,  0.291684,  0.414582,  -0.265023, 0.664359,  -0.459509, -0.243826, 0.337904,  0.01845,   0.637062};
constexpr double means_in_10[] = {
    0.053242,  -0.055936, 0.264976,  0.044434,  -0.223229, 0.152079,  0.502556,  0.381176,  -0.289746, -0.490234,
    -0.198643, 0.013348,  -0.635741, -0.070553, -0.382029, -0.232211, -0.174009, -0.101812, 0.13218,   0.32456,
    -0.057794, 0.547705,  -0.29079,  0.156921,  0.385655,  0.042293,  -0.322717, -0.392628, -0.203173, 0.098795,
    -0.429102, -0.094769, -0.07223,  0.240942,  0.097238,  0.160101,  -0.288671, -0.058832, 0.341914,  0.590643,
    -0.292904, 0.347693,  0.311805,  0.185086,  0.063293,  -0.075091, 0.335861,  0.438024,  0.406798,  0.305132,
    0.140945,  -0.446031, -0.001768, 0.254892,  -0.471124, 0.1556,    0.169029,  0.269521,  -0.438301, -0.256832,
    -0.114065, -0.29777,  0.427294,  -0.129445, 0.08614,   -0.067771, 0.393267,  0.33335,   0.164739,  -0.521514,
    0.014866,  0.192914,  0.279261,  -0.174754, 0.478192,  -0.36037,  -0.186811, 0.261007,  0.014016,  0.516959,
    0.061953,  -0.205391, -0.123603, -0.344373, -0.397288, 0.204514,  0.188937,  0.401955,  -0.243325, 0.504859,
    -0.097982, 0.491856,  -0.146957, -0.246387, 0.085229,  0.338852,  0.055016,  -0.197637, -0.429062, -0.445741,
    0.150945,  0.290835,  -0.049673, -0.314105, 0.258196,  -0.369148, -0.212481, 0.185733,  -0.592087, 0.116382,
    -0.231808, 0.04433,   -0.030719, 0.081859,  0.27455,   -0.298469, 0.52034,   0.286488,  0.329697,  0.440493,
    0.280634,  0.299576,  0.027671,  -0.479553, -0.049406, -0.274527, -0.478416, 0.094349,  -0.205215, -0.360148,
    -0.26711,  0.070333,  0.093861,  0.333797,  -0.003652, 0.266826,  0.352278,  0.293028,  -0.551687, 0.311751,
    0.135009,  0.167892,  0.147399,  0.151907,  0.127066,  -0.142577, -0.64143,  -0.043535, -0.310835, 0.40702,
    -0.088718, 0.025708,  -0.255899, -0.156009, -0.003553, -0.428092, 0.09236,   -0.032663, -0.349832, -0.628394};

Shape example_shape(const Values& task) {
  const WorkedExample example = WorkedExample::declared().read(task);
  return {example.N, static_cast<int>(example.means().cols()), 1};
}

Dataset draw_example(const Values& task, int held_out, const Device& /*device*/) {
  const WorkedExample example = WorkedExample::declared().read(task);
  const auto means = example.means();
  const Key origin =
      origin_of({{"source", "worked_example"}, {"latent", 1.0 * example.latent}, {"seed", number(task, "seed")}});
  Dataset data{{example.N, example.latent}, {example.N, 1}, example.N - held_out, origin};
  Random random(stream(origin, Purpose::latents));
  for (int row = 0; row < example.N; ++row) {
    const uint32_t label = random.below(WorkedExample::labels);
    data.y.reals.push_back(label);
    for (const double mean : means.row(label)) data.x.reals.push_back(mean + example.sigma * random.normal());
  }
  return data;
}

}  // namespace

const Declarations<WorkedExample>& WorkedExample::declared() {
  static const auto declared =
      Declarations<WorkedExample>("data")
          .number("latent", &WorkedExample::latent, 2, 10, "The dimension of the means: 2, 5 or 10.")
          .number("N", &WorkedExample::N, 4, 1e8, "Samples drawn.")
          .number("sigma", &WorkedExample::sigma, 1e-3, 100, "The standard deviation of the noise.");
  return declared;
}

Eigen::Map<const RowMajor<double>> WorkedExample::means() const {
  if (latent != 2 && latent != 5 && latent != 10)
    throw BadSetting("latent", "source: worked_example has means only for latent 2, 5 and 10");
  return {latent == 2 ? means_in_2 : latent == 5 ? means_in_5 : means_in_10, labels, latent};
}

Source worked_example_source() {
  return {
      .name = "worked_example",
      .help = "For the bottleneck: X is one of 16 fixed means plus noise, and Y is its label. Neither is standardised.",
      .revision = 1,
      .settings = settings_of<WorkedExample>(),
      .shape = example_shape,
      .seconds = [](const Values& task) { return 5e-8 * example_shape(task).rows * example_shape(task).x_width; },
      .draw = draw_example};
}

}  // namespace infodim
