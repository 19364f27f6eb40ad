(* Read the certificate on stdin, and run the checker that Coq has proved sound. Print "right" or
   "wrong" and exit 0 if it accepts, or else exit 1. This file is trusted to read the claim as it is
   written: each number is taken exactly, as a whole multiple of a common unit. *)

type json =
  | Word of string (* a number, true, false or null *)
  | Text of string (* with its escapes as written *)
  | Items of json array
  | Fields of (string * json) list

let parse text =
  let at = ref 0 in
  let skip_while holds = while holds text.[!at] do incr at done in
  let peek () = skip_while (String.contains " \t\r\n"); text.[!at] in
  let take mark = if peek () = mark then incr at else failwith "not JSON" in
  let since start = String.sub text start (!at - start) in
  let quoted () =
    take '"';
    let start = !at in
    while text.[!at] <> '"' do at := !at + if text.[!at] = '\\' then 2 else 1 done;
    let found = since start in
    incr at; found in
  let between opening closing item =
    let rec rest found =
      if peek () = ',' then (incr at; rest (item () :: found)) else List.rev found in
    take opening;
    let found = if peek () = closing then [] else rest [item ()] in
    take closing; found in
  let rec value () = match peek () with
    | '"' -> Text (quoted ())
    | '[' -> Items (Array.of_list (between '[' ']' value))
    | '{' -> Fields (between '{' '}' (fun () -> let key = quoted () in take ':'; (key, value ())))
    | _ ->
      let start = !at in
      skip_while (fun mark -> not (String.contains ",]} \t\r\n" mark));
      Word (since start) in
  skip_while (fun mark -> mark > '\127'); (* a byte order mark *)
  value ()

let items = function Items found -> found | _ -> failwith "not a list"
let word = function Word found -> found | _ -> failwith "not a number"
let text = function Text found -> found | _ -> failwith "not a string"
let all_at key = function
  | Fields found -> List.filter_map (fun (k, value) -> if k = key then Some value else None) found
  | _ -> []
let field key record = match all_at key record with [value] -> value | _ -> failwith key

let whole value = int_of_string (word value)
let hexadecimal value = Z.of_string_base 16 (text value)
let real number = if Q.is_real number then number else failwith "not finite"
let number value = real (Q.of_float (float_of_string (word value)))
let power_of_two exponent =
  if exponent < 0 then Q.div_2exp Q.one (-exponent) else Q.mul_2exp Q.one exponent

(* Zarith's rationals have NaN and the infinities. *)
let score = function
  | Word "null" -> Q.undef
  | Text ("inf" | "-inf") -> Q.inf
  | Text quotient ->
    (match List.map (Z.of_string_base 16) (String.split_on_char '/' quotient) with
     | [numerator; denominator] -> real (Q.make numerator denominator)
     | _ -> failwith "not a quotient")
  | value -> number value

let common_unit numbers =
  Array.fold_left (fun unit q -> if Q.is_real q then Z.lcm unit (Q.den q) else unit) Z.one numbers
let in_units unit q = Z.mul (Q.num q) (Z.divexact unit (Q.den q))

let rec to_nat count = if count <= 0 then Verified.O else Verified.S (to_nat (count - 1))
let rec of_nat = function Verified.O -> 0 | Verified.S count -> 1 + of_nat count
let lookup entries key = entries.(Z.to_int key)
let each read values = Array.to_list (Array.map read values)

let row = function Items found -> found | value -> [|value|]
let label_row = function Word "null" -> [||] | value -> Array.map number (row value)
let triple value = match items value with [|a; b; c|] -> (a, b, c) | _ -> failwith "not a triple"

let read document =
  let get key = field key document in
  if get "format" <> Word "1" || get "directed" <> Word "false" then failwith "not covered";
  let gamma = match text (get "method") with
    | "clamped" -> None
    | "joint" -> Some (number (field "gamma" (get "parameters")))
    | _ -> failwith "not covered" in
  let judges_scores, judges_classes = match text (get "judged") with
    | "scores" -> (true, false)
    | "scores and classes" -> (true, true)
    | "classes" -> (false, true)
    | _ -> failwith "judged" in
  let tolerance = number (get "tolerance") in
  let edges = Array.map triple (items (get "edges")) in
  let weights = Array.map (fun (_, _, weight) -> number weight) edges in
  let y = Array.map label_row (items (get "y")) in
  let answer = Array.map (fun entries -> Array.map score (row entries)) (items (get "answer")) in

  let witness = get "witness" in
  let listed key = Array.concat (List.map items (all_at key witness)) in
  let vector value = Array.map hexadecimal (items value) in
  let squares = Array.map triple (listed "squares") in
  let sizes = Array.map (fun (exponent, _, _) -> power_of_two (whole exponent)) squares in
  let last_bit = power_of_two (- List.fold_left max 0 (List.map whole (all_at "bits" witness))) in
  let weight_unit =
    common_unit (Array.concat [weights; sizes; Array.of_list (Option.to_list gamma)]) in
  let score_unit =
    common_unit (Array.concat ([|last_bit|] :: Array.to_list (Array.append y answer))) in

  let vertex value = Z.of_int (whole value) in
  let edge (i, j, _) weight = ((vertex i, vertex j), in_units weight_unit weight) in
  let entry table j v = (lookup table v).(of_nat j) in
  let claim = {
    Verified.says_right = List.assoc (text (get "verdict")) [("right", true); ("wrong", false)];
    judges_scores;
    judges_classes;
    estimator = (match gamma with None -> Clamped | Some q -> Joint (in_units weight_unit q));
    tolerance = {qnum = Q.num tolerance; qden = Q.den tolerance};
    weight_unit;
    score_unit;
    order = Z.of_int (Array.length y);
    edges = Array.to_list (Array.map2 edge edges weights);
    responses = to_nat (Array.length answer.(0));
    is_labeled = (fun v -> Array.length (lookup y v) > 0);
    label = (fun j v -> in_units score_unit (entry y j v));
    answer = (fun j v -> match Q.classify (entry answer j v) with
      | Q.UNDEF -> NaN
      | Q.INF | Q.MINF -> Infinite
      | Q.ZERO | Q.NZERO -> Finite (in_units score_unit (entry answer j v)));
  } in

  (* The theorem holds for any witness, so the rest need not be right. *)
  let square (_, unknowns, entries) size =
    let pairs = Array.map2 (fun i r -> (vertex i, r)) (items unknowns) (vector entries) in
    (in_units weight_unit size, Array.to_list pairs) in
  let guess fit = lookup (Array.map (Z.mul (in_units score_unit last_bit)) (vector fit)) in
  (claim, match (all_at "multipliers" witness, all_at "potential" witness) with
    | ([z], _) ->
      Verified.Multipliers (to_nat (whole (field "response" witness)), lookup (vector z))
    | (_, [v]) ->
      let squares = Array.to_list (Array.map2 square squares sizes) in
      Verified.Enclosures (lookup (vector v), squares, each guess (listed "fits"))
    | _ -> Verified.NoWitness)

let () =
  (* The lists are long and the stack is deep, and each minor collection reads all of it. *)
  Gc.set {(Gc.get ()) with minor_heap_size = 1 lsl 23; space_overhead = 200};
  let input = Buffer.create 65536 in
  (try while true do Buffer.add_channel input stdin 65536 done with End_of_file -> ());
  let claim, witness = read (parse (Buffer.contents input)) in
  if Verified.accepts claim witness
  then print_endline (if claim.says_right then "right" else "wrong")
  else exit 1
