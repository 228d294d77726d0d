"""The words of GLSL that matter when moving a stage from its own version to 3.30."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# With their types, as the interface pieces declare them.
ATTRIBUTES = {
    "in_position": "vec3",
    "in_normal": "vec3",
    "in_uv": "vec2",
    "in_color": "vec4",
    "in_tangent": "vec4",
    "in_uv2": "vec2",
}
VARYINGS = {"v_position": "vec3", "v_normal": "vec3", "v_uv": "vec2", "v_color": "vec4"}

STORAGE = _words("const uniform attribute varying in out inout buffer")
INTERPOLATION = _words("flat smooth noperspective centroid")
QUALIFIERS = STORAGE | INTERPOLATION | _words("invariant precise sample lowp mediump highp readonly writeonly")
# Words that an expression can follow directly. Any other two names in a row are a type and what it declares.
STATEMENT_WORDS = _words("return else do case precision")

# Free for a user's own names in 1.10, and keywords or reserved since.
NEW_KEYWORDS = _words(
    """flat smooth noperspective centroid invariant layout case uint uvec2 uvec3 uvec4 lowp mediump highp superp
    precision precise common partition active filter row_major patch sample subroutine buffer shared coherent restrict
    readonly writeonly resource atomic_uint image1D image2D image3D imageCube imageBuffer samplerBuffer input output"""
)

BUILT_IN_FUNCTIONS_110 = _words(
    """radians degrees sin cos tan asin acos atan pow exp log exp2 log2 sqrt inversesqrt abs sign floor ceil fract mod
    min max clamp mix step smoothstep length distance dot cross normalize faceforward reflect refract matrixCompMult
    lessThan lessThanEqual greaterThan greaterThanEqual equal notEqual any all not dFdx dFdy fwidth"""
)
BUILT_IN_FUNCTIONS = BUILT_IN_FUNCTIONS_110 | _words(
    """sinh cosh tanh asinh acosh atanh trunc round roundEven modf isnan isinf outerProduct transpose determinant
    inverse floatBitsToInt floatBitsToUint intBitsToFloat uintBitsToFloat fma frexp ldexp bitCount findLSB findMSB
    packUnorm2x16 packUnorm4x8 unpackUnorm2x16 unpackUnorm4x8 packHalf2x16 unpackHalf2x16 noise1 noise2 noise3 noise4
    texture textureSize textureProj textureLod textureOffset texelFetch texelFetchOffset textureProjOffset
    textureLodOffset textureProjLod textureProjLodOffset textureGrad textureGradOffset textureProjGrad
    textureProjGradOffset textureGather"""
)

# What old shaders ask for, and a core context has built in but may refuse by name.
CORE_EXTENSIONS = _words(
    """GL_ARB_shader_texture_lod GL_EXT_shader_texture_lod GL_ATI_shader_texture_lod GL_ARB_texture_rectangle
    GL_ARB_draw_buffers GL_EXT_draw_buffers GL_EXT_gpu_shader4 GL_EXT_texture_array GL_OES_standard_derivatives
    GL_OES_texture_3D GL_EXT_frag_depth GL_ARB_explicit_attrib_location GL_ARB_uniform_buffer_object
    GL_ARB_shader_bit_encoding GL_ARB_fragment_coord_conventions GL_ARB_draw_instanced GL_ARB_compatibility
    GL_ARB_shading_language_include GL_GOOGLE_include_directive GL_FRAGMENT_PRECISION_HIGH"""
)

# The sampler's kind is in the name in 1.20, and in the argument's type since.
LEGACY_LOOKUPS = {
    f"{stem}{kind}{how}{vendor}": f"texture{how}"
    for stem in ("texture", "shadow")
    for kind in ("1D", "2D", "3D", "Cube", "2DRect", "1DArray", "2DArray")
    for how in ("", "Proj", "Lod", "ProjLod", "Grad", "ProjGrad", "Offset", "LodOffset", "GradOffset")
    for vendor in ("", "ARB", "EXT")
} | {
    f"{function}{kind}{how}": function + how
    for function, how in (("texelFetch", ""), ("texelFetch", "Offset"), ("textureSize", ""))
    for kind in ("1D", "2D", "3D", "Cube", "2DRect", "1DArray", "2DArray")
}

# Every `gl_` name that a core context dropped begins with one of these.
LEGACY_PREFIXES = tuple(
    f"gl_{stem}"
    for stem in _words(
        """Color SecondaryColor Normal MultiTexCoord Fog TexCoord FrontColor BackColor FrontSecondaryColor
        BackSecondaryColor FragColor FragData ClipVertex ClipPlane ModelView Projection TextureMatrix TextureEnvColor
        Light FrontMaterial BackMaterial FrontLight BackLight Material EyePlane ObjectPlane MaxLights MaxTextureUnits
        MaxTextureCoords MaxClipPlanes MaxVaryingFloats PointParameters"""
    )
)


def is_legacy_word(word: str) -> bool:
    exact = ("attribute", "varying", "ftransform", "gl_Vertex", "gl_Point", "gl_FragDepthEXT")
    return word in exact or word in LEGACY_LOOKUPS or word.startswith(LEGACY_PREFIXES)
