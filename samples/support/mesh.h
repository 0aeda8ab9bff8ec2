/* Reads the faces of a Wavefront OBJ file as triangles. An error names the line, and ends the
 * program. */
#ifndef MESH_H
#define MESH_H

#include "lines.h"

typedef struct Corner {
    float3 position, normal; /* the normal is zero if the file gives none */
} Corner;

typedef struct Face {
    Corner corners[3];
} Face;

/* Y is up. The mesh stands on y = 0, is centred in x and z, and its longest side is 1. */
typedef struct Mesh {
    Face *faces; /* to be freed */
    int count;
    float3 size;
    float radius; /* around the middle */
} Mesh;

/* Survey data lies far from the origin, so positions stay doubles until the mesh is in place. */
typedef struct Point {
    double at[3];
} Point;

typedef struct ObjCorner {
    Point position, normal;
} ObjCorner;

typedef struct Obj {
    Point *positions, *normals;
    ObjCorner *corners; /* three for each triangle */
    long position_count, normal_count, corner_count;
} Obj;

enum { MOST_CORNERS = 10000, MOST_FACES = 1 << 26 };

/* A backslash at the end of a line continues it on the next. */
static inline bool statement_goes_on(Lines *lines)
{
    char *word = lines->rest + strspn(lines->rest, BLANKS);
    if (word[0] == '\\' && !word[1 + strspn(word + 1, BLANKS)] && !next_line(lines))
        line_error(lines, "the file ends after a backslash");
    return has_word(lines);
}

/* A weight or a colour may follow the three coordinates. */
static inline Point read_point(Lines *lines)
{
    Point point;
    for (int i = 0; statement_goes_on(lines) || i < 3; i++) {
        double value = next_real(lines, "a coordinate");
        if (fabs(value) > 1e30)
            line_error(lines, "the coordinate %g is too large", value);
        if (i < 3)
            point.at[i] = value;
    }
    return point;
}

/* Numbers count from 1, or back from the latest if they are negative. */
static inline Point numbered(Lines *lines, const char *what, long number, Point *points, long count)
{
    if (number == 0 || number > count || number < -count)
        line_error(lines, "there is no %s %ld among the %ld above", what, number, count);
    return points[number > 0 ? number - 1 : count + number];
}

/* v, v/vt, v//vn or v/vt/vn */
static inline ObjCorner read_corner(Lines *lines, const Obj *obj)
{
    char *word = next_word(lines, "a third corner"), *start = word, *end;
    long numbers[3] = {0};
    bool is_given[3] = {false};
    for (int i = 0; i < 3; i++, start = end + 1) {
        numbers[i] = strtol(start, &end, 10);
        is_given[i] = end > start;
        if (*end != '/')
            break;
    }
    if (*end || !is_given[0])
        line_error(lines, "expected a corner such as 7 or 7/2/5, not '%.40s'", word);
    ObjCorner corner = {0};
    corner.position = numbered(lines, "vertex", numbers[0], obj->positions, obj->position_count);
    if (is_given[2])
        corner.normal = numbered(lines, "normal", numbers[2], obj->normals, obj->normal_count);
    return corner;
}

/* Twice the triangle's signed area, seen along an axis. */
static inline double area_along(int axis, ObjCorner a, ObjCorner b, ObjCorner c)
{
    const double *p = a.position.at, *q = b.position.at, *r = c.position.at;
    int u = (axis + 1) % 3, v = (axis + 2) % 3;
    return (q[u] - p[u]) * (r[v] - p[v]) - (q[v] - p[v]) * (r[u] - p[u]);
}

/* Whether the triangle at `tip` turns as the polygon does, and holds none of its other corners. */
static inline bool is_ear(const ObjCorner *polygon, int count, int tip, int axis, double turn)
{
    ObjCorner a = polygon[tip - 1], b = polygon[tip], c = polygon[tip + 1];
    for (int i = (tip + 2) % count; i != tip - 1; i = (i + 1) % count)
        if (turn * area_along(axis, a, b, polygon[i]) > 0 &&
            turn * area_along(axis, b, c, polygon[i]) > 0 &&
            turn * area_along(axis, c, a, polygon[i]) >= 0)
            return false;
    return turn * area_along(axis, a, b, c) >= 0;
}

/* Clips ears, since a polygon may be concave. */
static inline void add_polygon(Obj *obj, ObjCorner *polygon, int count)
{
    double area[3] = {0};
    int axis = 0;
    for (int d = 0; d < 3; d++) {
        for (int i = 2; i < count; i++)
            area[d] += area_along(d, polygon[0], polygon[i - 1], polygon[i]);
        axis = fabs(area[d]) > fabs(area[axis]) ? d : axis;
    }
    for (; count >= 3; count--) {
        int tip = count - 2;
        while (tip > 1 && !is_ear(polygon, count, tip, axis, area[axis]))
            tip--;
        for (int i = -1; i <= 1; i++)
            APPEND(obj->corners, obj->corner_count, polygon[tip + i]);
        memmove(&polygon[tip], &polygon[tip + 1], (count - tip - 1) * sizeof *polygon);
    }
}

static inline void read_face(Lines *lines, Obj *obj)
{
    static ObjCorner polygon[MOST_CORNERS];
    int count = 0;
    while (statement_goes_on(lines) || count < 3) {
        if (count == MOST_CORNERS)
            line_error(lines, "a face has more than %d corners", MOST_CORNERS);
        polygon[count++] = read_corner(lines, obj);
    }
    add_polygon(obj, polygon, count);
    if (obj->corner_count / 3 > MOST_FACES)
        line_error(lines, "there are more than %d triangles", MOST_FACES);
}

/* Textures, groups, materials, points and lines do not change the surface. */
static inline void skip_statement(Lines *lines, const char *keyword)
{
    static const char *const harmless[] = {"vt", "vp",  "o",      "g",      "s",      "mg",    "p",
                                           "l",  "lod", "mtllib", "usemtl", "maplib", "usemap"};
    for (size_t i = 0; i < sizeof harmless / sizeof *harmless; i++) {
        if (strcmp(keyword, harmless[i]) == 0) {
            while (statement_goes_on(lines))
                next_word(lines, "");
            return;
        }
    }
    line_error(lines, "expected an OBJ statement such as v, vn or f, not '%.40s'", keyword);
}

/* Moves and scales the triangles into place, and frees the rest. */
static inline Mesh finish_mesh(Obj obj)
{
    double low[3], size[3], longest = 1e-300;
    for (int d = 0; d < 3; d++) {
        double high = low[d] = obj.corners[0].position.at[d];
        for (long i = 0; i < obj.corner_count; i++) {
            low[d] = fmin(low[d], obj.corners[i].position.at[d]);
            high = fmax(high, obj.corners[i].position.at[d]);
        }
        size[d] = fabs(high - low[d]);
        longest = fmax(longest, size[d]);
    }
    Mesh mesh = {.faces = NEW(Face, obj.corner_count / 3),
                 .count = (int)(obj.corner_count / 3),
                 .size = {size[0] / longest, size[1] / longest, size[2] / longest}};
    for (long i = 0; i < obj.corner_count; i++) {
        const double *p = obj.corners[i].position.at, *n = obj.corners[i].normal.at;
        float3 at = {(p[0] - low[0] - size[0] / 2) / longest, (p[1] - low[1]) / longest,
                     (p[2] - low[2] - size[2] / 2) / longest};
        mesh.faces[i / 3].corners[i % 3] = (Corner){at, {n[0], n[1], n[2]}};
        mesh.radius = fmaxf(mesh.radius, hypotf(hypotf(at.x, at.z), at.y - mesh.size.y / 2));
    }
    free(obj.positions), free(obj.normals), free(obj.corners);
    return mesh;
}

static inline Mesh read_mesh(const char *path)
{
    Obj obj = {0};
    Lines lines = open_lines(path, "#");
    while (next_line(&lines)) {
        const char *keyword = next_word(&lines, "a statement");
        if (strcmp(keyword, "v") == 0)
            APPEND(obj.positions, obj.position_count, read_point(&lines));
        else if (strcmp(keyword, "vn") == 0)
            APPEND(obj.normals, obj.normal_count, read_point(&lines));
        else if (strcmp(keyword, "f") == 0)
            read_face(&lines, &obj);
        else
            skip_statement(&lines, keyword);
    }
    if (obj.corner_count == 0)
        line_error(&lines, "the file ends without a face");
    close_lines(&lines);
    return finish_mesh(obj);
}

/* A point on a tube around the (2, 3) torus knot. Both angles go once around. */
static inline ObjCorner knot_corner(double along, double around)
{
    double p = 2 * along, q = 3 * along, ring = 2 + cos(q);
    double centre[3] = {ring * sin(p), ring * cos(p), sin(q)};
    double outward[3] = {cos(q) * sin(p), cos(q) * cos(p), sin(q)};
    double sideways[3] = {3 * cos(p) + 2 * ring * sin(q) * sin(p),
                          -3 * sin(p) + 2 * ring * sin(q) * cos(p), -2 * ring * cos(q)};
    ObjCorner corner;
    for (int d = 0; d < 3; d++) {
        double normal = cos(around) * outward[d] + sin(around) * sideways[d] / hypot(3, 2 * ring);
        corner.normal.at[d] = normal;
        corner.position.at[d] = centre[d] + 0.62 * normal;
    }
    return corner;
}

static inline Mesh knot_mesh(void)
{
    enum { RINGS = 320, SIDES = 32 };
    const double along = 2 * M_PI / RINGS, around = 2 * M_PI / SIDES;
    Obj obj = {0};
    for (int i = 0; i < RINGS; i++) {
        for (int j = 0; j < SIDES; j++) {
            double u = i * along, v = j * around, next_u = u + along, next_v = v + around;
            ObjCorner quad[] = {knot_corner(u, v), knot_corner(u, next_v),
                                knot_corner(next_u, next_v), knot_corner(next_u, v)};
            add_polygon(&obj, quad, 4);
        }
    }
    return finish_mesh(obj);
}

#endif
