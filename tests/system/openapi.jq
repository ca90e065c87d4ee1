# Stops with an error unless one exchange is as the OpenAPI file says. It knows just the keywords
# that the file needs, and is stricter in one way: every member must be described.

def resolve: if has("$ref") then (.["$ref"] | split("/")[1:]) as $at | $api[0] | getpath($at) else . end;

def has_type($kind): if $kind == "integer" then type == "number" and . == floor else type == $kind end;

def faults($unresolved; $place):
    ($unresolved | resolve) as $schema
    | . as $value
    | if . == null and $schema.nullable then empty
      elif $schema.oneOf then
          select(all($schema.oneOf[]; . as $one | [$value | faults($one; $place)] != []))
          | "\($place) is none of its kinds"
      elif has_type($schema.type) | not then "\($place) is no \($schema.type)"
      elif $schema.enum and all($schema.enum[]; . != $value) then "\($place) cannot be \(.)"
      elif $schema.pattern and (test($schema.pattern) | not) then "\($place) does not fit its pattern"
      elif type == "array" then .[] | faults($schema.items; $place + "[]")
      elif type == "object" then
          (($schema.required // []) - keys | .[] | "\($place).\(.) is missing"),
          (to_entries[]
           | "\($place).\(.key)" as $inner
           | ($schema.properties[.key] // $schema.additionalProperties) as $member
           | if $member == true then empty
             elif $member then .value | faults($member; $inner)
             else "\($inner) is not described" end)
      else empty end;

def check($text; $place):
    .content["application/json"].schema // empty
    | . as $schema | $text | fromjson | faults($schema; $place);

[$api[0].paths | to_entries[]
 | select(.key as $pattern | $path | split("?")[0] | test("^" + ($pattern | sub("[{][a-z]+[}]"; "[^/]+")) + "$"))
 | .value[$method | ascii_downcase]][0] as $operation
| if $operation.responses[$status] == null then "status \($status) is not described"
  else ($operation.responses[$status] | resolve | check($reply; "the answer")),
       (select($status < "300") | $operation.requestBody // empty | check($request; "the request"))
  end
| error("\($method) \($path): \(.)")
