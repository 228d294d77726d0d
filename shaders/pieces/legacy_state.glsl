// The built-in uniforms of GLSL 1.10 and 1.20. Each `gl_X` in a user's code becomes `sw_legacy_X()`, and each
// `gl_X[i]` becomes `sw_legacy_X(i)`. Colours are sRGB, since that is what such shaders lit in.

#if defined(SW_LEGACY_MODEL_ATTRIBUTE)
mat4 sw_legacy_model() { return sw_render_matrix(); }
#elif defined(SW_LEGACY_MODEL_INPUT)
flat in mat3x4 sw_model_rows;
mat4 sw_legacy_model() { return transpose(mat4(sw_model_rows)); }
#endif

#if defined(SW_LEGACY_MODEL_ATTRIBUTE) || defined(SW_LEGACY_MODEL_INPUT)
mat4 sw_legacy_ModelViewMatrix() { return sw_frame.view * sw_legacy_model(); }
mat4 sw_legacy_ModelViewMatrixInverse() { return inverse(sw_legacy_ModelViewMatrix()); }
mat4 sw_legacy_ModelViewMatrixTranspose() { return transpose(sw_legacy_ModelViewMatrix()); }
mat4 sw_legacy_ModelViewMatrixInverseTranspose() { return transpose(sw_legacy_ModelViewMatrixInverse()); }

mat4 sw_legacy_ModelViewProjectionMatrix() { return sw_frame.view_projection * sw_legacy_model(); }
mat4 sw_legacy_ModelViewProjectionMatrixInverse() { return inverse(sw_legacy_ModelViewProjectionMatrix()); }
mat4 sw_legacy_ModelViewProjectionMatrixTranspose() { return transpose(sw_legacy_ModelViewProjectionMatrix()); }
mat4 sw_legacy_ModelViewProjectionMatrixInverseTranspose() {
    return transpose(sw_legacy_ModelViewProjectionMatrixInverse());
}

mat3 sw_legacy_NormalMatrix() { return mat3(sw_legacy_ModelViewMatrixInverseTranspose()); }
float sw_legacy_NormalScale() { return inversesqrt(dot(sw_legacy_NormalMatrix()[2], sw_legacy_NormalMatrix()[2])); }
#endif

mat4 sw_legacy_ProjectionMatrix() { return sw_frame.projection; }
mat4 sw_legacy_ProjectionMatrixInverse() { return sw_frame.inverse_projection; }
mat4 sw_legacy_ProjectionMatrixTranspose() { return transpose(sw_legacy_ProjectionMatrix()); }
mat4 sw_legacy_ProjectionMatrixInverseTranspose() { return transpose(sw_legacy_ProjectionMatrixInverse()); }

// What OpenGL started with, and the engine has no use for.
mat4 sw_legacy_TextureMatrix(int unit) { return mat4(1.0); }
mat4 sw_legacy_TextureMatrixInverse(int unit) { return mat4(1.0); }
mat4 sw_legacy_TextureMatrixTranspose(int unit) { return mat4(1.0); }
mat4 sw_legacy_TextureMatrixInverseTranspose(int unit) { return mat4(1.0); }
vec4 sw_legacy_TextureEnvColor(int unit) { return vec4(0.0); }
vec4 sw_legacy_ClipPlane(int plane) { return vec4(0.0); }
vec4 sw_legacy_EyePlaneS(int unit) { return vec4(1.0, 0.0, 0.0, 0.0); }
vec4 sw_legacy_EyePlaneT(int unit) { return vec4(0.0, 1.0, 0.0, 0.0); }
vec4 sw_legacy_EyePlaneR(int unit) { return vec4(0.0); }
vec4 sw_legacy_EyePlaneQ(int unit) { return vec4(0.0); }
vec4 sw_legacy_ObjectPlaneS(int unit) { return vec4(1.0, 0.0, 0.0, 0.0); }
vec4 sw_legacy_ObjectPlaneT(int unit) { return vec4(0.0, 1.0, 0.0, 0.0); }
vec4 sw_legacy_ObjectPlaneR(int unit) { return vec4(0.0); }
vec4 sw_legacy_ObjectPlaneQ(int unit) { return vec4(0.0); }

struct SwLegacyPointParameters {
    float size, sizeMin, sizeMax, fadeThresholdSize;
    float distanceConstantAttenuation, distanceLinearAttenuation, distanceQuadraticAttenuation;
};

SwLegacyPointParameters sw_legacy_Point() { return SwLegacyPointParameters(1.0, 0.0, 1.0, 1.0, 1.0, 0.0, 0.0); }

struct SwLegacyMaterialParameters {
    vec4 emission, ambient, diffuse, specular;
    float shininess;
};

SwLegacyMaterialParameters sw_legacy_FrontMaterial() {
    // The Blinn-Phong exponent whose highlight is as wide as the built-in shader's, and as there, none when matte.
    float roughness = clamp(sw_material.roughness, 0.06, 1.0), alpha_squared = pow(roughness, 4.0);
    float shininess = clamp(2.0 / alpha_squared - 2.0, 1.0, 128.0);
    vec4 specular = vec4(vec3(min(sw_material.specular, 1.0) * (1.0 - roughness)), 1.0);
    vec4 emission = vec4(sw_encoded(sw_material.emissive), 1.0);
    return SwLegacyMaterialParameters(emission, sw_material.legacy_color, sw_material.legacy_color, specular, shininess);
}

SwLegacyMaterialParameters sw_legacy_BackMaterial() { return sw_legacy_FrontMaterial(); }

struct SwLegacyLightModelParameters {
    vec4 ambient;
};

SwLegacyLightModelParameters sw_legacy_LightModel() {
    return SwLegacyLightModelParameters(vec4(sw_frame.legacy_ambient.rgb, 1.0));
}

struct SwLegacyLightSourceParameters {
    vec4 ambient, diffuse, specular, position, halfVector;
    vec3 spotDirection;
    float spotExponent, spotCutoff, spotCosCutoff, constantAttenuation, linearAttenuation, quadraticAttenuation;
    vec4 sw_far_position;  // for a shader that takes the sun for a lamp
};

// Light 0 is the sun, in eye space. The others are black.
SwLegacyLightSourceParameters sw_legacy_LightSource(int light) {
    float on = float(light == 0);
    // Shaders take the ambient light from here, from the light model, or from both. Each way they get it once.
#ifdef SW_LEGACY_LIGHT_MODEL
    vec4 ambient = vec4(0.0, 0.0, 0.0, 1.0);
#else
    vec4 ambient = vec4(sw_frame.legacy_ambient.rgb * on, 1.0);
#endif
    vec4 color = vec4(sw_frame.legacy_sun_color.rgb * on, 1.0);
    vec3 direction = mat3(sw_frame.view) * sw_frame.sun_direction;
    vec3 halfway = direction + vec3(0.0, 0.0, 1.0);
    halfway *= inversesqrt(max(dot(halfway, halfway), 1e-12));
    return SwLegacyLightSourceParameters(
        ambient, color, color, vec4(direction, 0.0), vec4(halfway, 0.0),
        vec3(0.0, 0.0, -1.0), 0.0, 180.0, -1.0, 1.0, 0.0, 0.0, vec4(direction * 1e6, 1.0));
}

struct SwLegacyLightModelProducts {
    vec4 sceneColor;
};

SwLegacyLightModelProducts sw_legacy_FrontLightModelProduct() {
    SwLegacyMaterialParameters material = sw_legacy_FrontMaterial();
    vec3 color = material.emission.rgb + material.ambient.rgb * sw_frame.legacy_ambient.rgb;
    return SwLegacyLightModelProducts(vec4(color, material.diffuse.a));
}

SwLegacyLightModelProducts sw_legacy_BackLightModelProduct() { return sw_legacy_FrontLightModelProduct(); }

struct SwLegacyLightProducts {
    vec4 ambient, diffuse, specular;
};

SwLegacyLightProducts sw_legacy_FrontLightProduct(int light) {
    SwLegacyMaterialParameters material = sw_legacy_FrontMaterial();
    SwLegacyLightSourceParameters source = sw_legacy_LightSource(light);
    return SwLegacyLightProducts(
        material.ambient * source.ambient, material.diffuse * source.diffuse, material.specular * source.specular);
}

SwLegacyLightProducts sw_legacy_BackLightProduct(int light) { return sw_legacy_FrontLightProduct(light); }

struct SwLegacyFogParameters {
    vec4 color;
    float density, start, end, scale;
};

SwLegacyFogParameters sw_legacy_Fog() {
    vec4 fog = sw_frame.legacy_fog;
    return SwLegacyFogParameters(sw_frame.legacy_fog_color, fog.x, fog.y, fog.z, fog.w);
}

// `shadow2D` and its kin gave their comparison as a grey.
vec4 sw_legacy_compared(float passed) { return vec4(vec3(passed), 1.0); }
