// What a whole pass shares. The renderer reads this block's layout from this file.
layout(std140) uniform SwFrame {
    mat4 view;  // in a shadow pass these five are the light's
    mat4 projection;
    mat4 view_projection;
    mat4 inverse_view;
    mat4 inverse_projection;
    vec2 pixel_size;  // as a share of the picture
    vec3 camera_position;  // an orthographic camera's lies far back along its axis, so that directions from it hold

    float time;  // from here on, all the views of a frame agree
    vec3 origin;  // of render space, in the world
    vec3 sun_direction;
    vec3 sun_color;  // linear, as all colours here but the legacy ones

    vec3 ambient_base;
    vec3 ambient_up;  // added to a surface that faces up, taken from one that faces down
    vec2 ambient_lean;  // the share by which the base grows for a surface that faces along x, and along z
    vec3 sky_zenith;
    vec3 sky_horizon;
    vec3 sky_ground;
    vec3 sky_glow;
    float clouds;
    vec3 cloud_color;
    vec3 fog_color;
    float fog_follows_sky;
    vec2 fog_range;  // start, 1 / (end - start)
    vec3 sky_turn;  // an image sky's rotation as cosine and sine, and the intensity of any sky's light
    vec4 fill;  // even light that nothing blocks, and how much more of it comes from one side
    float exposure;  // light is multiplied by it as it is drawn; automatic exposure comes on top, afterwards
    float is_transparent;  // 1 where the sky is left clear: black, with an alpha that says how much of it shows
    vec2 open_layer;  // 1 on the side of a transparent layer that has no bound: in front of the first, behind the last
    vec4 mirror_planes[2];  // of the planar reflections; (0, 0, 0, 2) where there is none
    vec4 probe_origin;
    vec4 probe_turn;
    vec4 probe_extent;

    mat4 shadow_from_world;  // to the sun's view, with the coarsest cascade from -1 to 1
    vec4 cascade_centres;  // x and y of the finest, and of the next
    vec2 third_centre;  // where there are four
    float shadow_depth_scale;
    float cascade_ratio;  // of one's width to the next finer one's
    float shadow_bias;  // a generated LOD's error at a depth of 1, in the coarsest cascade's texels
    float sun_spread;  // the tangent of the angular radius that the shadows' filter is to give the sun
    float sun_sine;  // of its whole angular radius
    float lamp_texel_height;  // as a share of the lamps' shadow atlas

    vec2 jitter;  // by which this sample of a settling picture is shifted, from -1 to 1 across it
    vec2 dice;  // its random numbers, which are 0 for a moving picture
    float texture_bias;  // in mipmaps
    float least_coverage;  // of a cut-out's pixel; with no multisampling, it takes the samples' place
    float is_main_view;  // and not a mirror's
    float has_screen;  // 1 once there is a copy of the opaque picture to reflect
    float has_gather;
    float writes_points;  // 1 while surfaces describe themselves for the gather
    vec2 gather_size;  // of one of its layers, in texels
    vec3 mask_place;  // the shadow mask's last column and row, and the row of sw_view_light where it begins
    float mask_step;  // the pixels along the side of one texel of the shadow mask, or 0 where there is none
    vec4 masked_lights[2];  // three in each: those in the shadow mask. The sun is 1, lamps follow, and 0 is none
    vec4 mask_shares[2];  // how much each of them takes from it

    vec3 air_share;  // of the probes' light, what lights the volumes
    int volume_count;
    vec4 haze_depths;  // see sw_slice_depth; and the number of slices
    vec4 volume_lows[16];  // a corner, and the density, which is negative for a volume that fills the level
    vec4 volume_highs[16];  // the other corner, and the falloff
    vec4 volume_colors[16];  // and the anisotropy

    // For GLSL 1.10 and 1.20, which lit in sRGB.
    vec4 legacy_sun_color;
    vec4 legacy_ambient;
    vec4 legacy_fog_color;
    vec4 legacy_fog;  // density, start, end, scale
} sw_frame;

// The gathered light, and above it the shadow mask. They share a texture, since macOS has no sampler to spare.
uniform sampler2D sw_view_light;

bool sw_is_orthographic() {
    return sw_frame.projection[3][3] != 0.0;
}

// The depth along the view axis of a value in the depth buffer. A mirror's oblique projection needs more.
float sw_depth_from_buffer(float stored) {
    float z = 2.0 * stored - 1.0;
    mat4 projection = sw_frame.projection;
    return (projection[3][2] - z * projection[3][3]) / (projection[2][2] - z * projection[2][3]);
}

// The point in view space at a depth, under a place in the picture from -1 to 1.
vec3 sw_view_point(vec2 on_screen, float depth) {
    mat4 projection = sw_frame.projection;
    float w = projection[3][3] - depth * projection[2][3];
    vec2 aside = on_screen * w + depth * projection[2].xy - projection[3].xy;
    return vec3(aside / vec2(projection[0][0], projection[1][1]), -depth);
}

// Of the sixteen texels round a place, from the one below and left of it. The four nearest come first.
ivec2 sw_texel_round(int index) {
    ivec2 corner = ivec2(index, index >> 1) & 1;
    return corner + (ivec2(index >> 2, index >> 3) & 1) * (2 * corner - 1);
}

// A position's place among the gather's points, and in z how wide one is there.
vec3 sw_among_gathered(vec3 position) {
    vec2 size = max(sw_frame.gather_size, 1.0);
    vec4 clip = sw_frame.view_projection * vec4(position, 1.0);
    return vec3(((clip.xy / clip.w - sw_frame.jitter) * 0.5 + 0.5) * size - 0.5, 2.0 * clip.w / (sw_frame.projection[1][1] * size.y));
}

// A direction's place in an octahedral map, from 0 to 1. +Y is in the middle.
vec2 sw_octahedral(vec3 direction) {
    direction /= max(dot(abs(direction), vec3(1.0)), 1e-20);
    return (direction.xz + max(-direction.y, 0.0) * (step(0.0, direction.xz) * 2.0 - 1.0)) * 0.5 + 0.5;
}

// The view matrix for points in the world itself.
mat4 sw_world_view() {
    mat4 view = sw_frame.view;
    view[3].xyz -= mat3(view) * sw_frame.origin;
    return view;
}
